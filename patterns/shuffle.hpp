#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

// The standard fixes mt19937_64's output but not std::shuffle or its distributions. These give
// the same sequence with every standard library, so a name means the same accesses everywhere.
namespace spatter {

/// One number, uniform below `bound`.
std::int64_t draw_below(std::uint64_t bound, std::mt19937_64& random);

/// Picks `percent` percent of the positions and shuffles their values among them (Fisher-Yates).
void shuffle_some(std::span<std::int64_t> values, int percent, std::uint64_t seed);

/// `count` numbers, each uniform below `bound`.
std::vector<std::int64_t> draw_many(std::int64_t count, std::int64_t bound, std::uint64_t seed);

}  // namespace spatter
