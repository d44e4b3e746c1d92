#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "profiler/counts/profile.hpp"

namespace spatter::profiler {

/// "256" or "32,8" or "4,4,4". Throws InputError.
ptx::Dim3 parse_dimensions(std::string_view text);

/// The launches of a JSON launch file; there is at least one. Throws InputError.
std::vector<LaunchRequest> read_launch_file(const std::filesystem::path& path);

}  // namespace spatter::profiler
