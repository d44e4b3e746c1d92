#pragma once

#include <istream>
#include <ostream>
#include <string_view>

#include "profiler/counts/profile.hpp"

namespace spatter::profiler {

/// Stored profiles depend on it: keys may be added, but one that is renamed, removed or given
/// another meaning needs a new version.
inline constexpr int kFormatVersion = 2;

/// `input` is the file that was profiled, and `version` the program's.
void write_json(std::ostream& out, const Profile& profile, std::string_view input,
                std::string_view version);

/// For the profile of a program that failed after it was written.
void copy_as_incomplete(std::istream& in, std::ostream& out);

}  // namespace spatter::profiler
