#pragma once

#include "benchmarks/report/library_flags.hpp"
#include "benchmarks/report/row.hpp"

namespace spatter {

/// Roughly how long the cases that have not ended will take. `copy_rates` has each backend's
/// STREAM copy in bytes a second, where that is known.
double seconds_to_run(const std::vector<CaseReport>& reports, const LibraryFlags& flags,
                      const std::map<std::string_view, double>& copy_rates);

/// "4 minutes", "2.5 hours".
std::string format_duration(double seconds);

}  // namespace spatter
