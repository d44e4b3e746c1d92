#pragma once

#include "harness/results/result_json.hpp"

namespace spatter {

/// The lines under the table: the quartiles and the time of each deck, and how many cases were
/// disturbed.
std::string summary_of(const RunResult& run);

}  // namespace spatter
