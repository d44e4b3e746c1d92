#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profiler/ptx/syntax.hpp"

namespace spatter::profiler {

/// The kernels whose names hold `part`, each with its number and the arguments that it takes. One
/// that is chosen by its number keeps its whole name.
std::string listing_of(const std::vector<ptx::Module>& modules, std::string_view part);

}  // namespace spatter::profiler
