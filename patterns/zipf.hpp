#pragma once

#include "patterns/pattern.hpp"

namespace spatter {

inline constexpr double kSteepestZipf = 8;

/// `count` draws with replacement from `rows` rows. The k-th most popular has weight k^-alpha, and
/// popular rows lie anywhere. The draws are the same with every standard library.
std::vector<Index> draw_zipf(Index count, Index rows, double alpha, std::uint64_t seed);

/// Look-ups in a table. The two sides of a kernel that has two are drawn independently.
Pattern table_pattern(Sides sides, Index n, Index rows, double alpha, std::uint64_t seed);

}  // namespace spatter
