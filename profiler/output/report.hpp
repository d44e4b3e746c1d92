#pragma once

// What people read.

#include <string>
#include <vector>

#include "profiler/counts/profile.hpp"

namespace spatter::profiler {

std::string report_of(const Profile& profile);

/// A line for each thing that makes the profile doubtful.
std::vector<std::string> cautions_of(const Profile& profile);

}  // namespace spatter::profiler
