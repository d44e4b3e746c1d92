#pragma once

#include "harness/cases/case.hpp"
#include "harness/measure/library_flags.hpp"

namespace spatter {

/// Roughly how long `cases` will take. `copy_rates` has each backend's
/// STREAM copy in bytes a second, where that is known.
double seconds_to_run(const std::vector<const Case*>& cases, const LibraryFlags& flags,
                      const std::map<std::string_view, double>& copy_rates);

/// "4 minutes", "2.5 hours".
std::string format_duration(double seconds);

}  // namespace spatter
