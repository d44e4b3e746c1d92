#pragma once

#include "benchmarks/cases/request.hpp"

namespace spatter {

/// The points of the named sweep, or of the product of the axes given, for one backend. They have
/// no backend or options yet, except those that the sweep itself sets. Throws InputError.
std::vector<Case> sweep_points(const Request& request, bool on_openmp);

}  // namespace spatter
