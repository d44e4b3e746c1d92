#pragma once

#include <vector>

#include "profiler/ptx/syntax.hpp"

namespace spatter::ptx {

/// Joins the modules of one parse() into one, as nvlink does for separately compiled files. A name
/// with external linkage means the same in all; one without stays its own module's.
Module link(std::vector<Module> modules);

}  // namespace spatter::ptx
