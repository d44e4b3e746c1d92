#pragma once

#include "harness/measure/case_runner.hpp"
#include "harness/report/context.hpp"

namespace spatter {

using CopyRates = std::map<std::string_view, double>;

/// Says that `count` cases run, and on which devices. It measures their STREAM copies, and puts
/// each backend's first in `rates`.
std::string header_of(const RunFacts& facts, std::size_t count, CaseRunner& runner,
                      CopyRates& rates);

}  // namespace spatter
