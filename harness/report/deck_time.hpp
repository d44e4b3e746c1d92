#pragma once

#include "harness/results/result_json.hpp"

namespace spatter {

/// Each deck's total time: the mean passes of its entries, by their weights. A deck has one for
/// each way in which it ran, such as each backend and allocator. Empty if there is no deck.
std::string deck_times(const RunResult& run);

}  // namespace spatter
