#pragma once

#include <string>
#include <vector>

#include "patterns/entry.hpp"
#include "patterns/pattern.hpp"

namespace spatter {

inline constexpr Index kDefaultCount = 1024;
inline constexpr Index kDefaultDelta = 8;
inline constexpr Index kDefaultSeed = 1;

/// The accesses that `entry` describes for a kernel with these sides. Lists are generated,
/// truncated, folded by `boundary` and compressed, in that order. Throws InputError.
Pattern pattern_of(const Entry& entry, Sides sides, std::vector<std::string>& warnings);

}  // namespace spatter
