#include "patterns/zipf.hpp"

#include <bit>
#include <random>

#include "patterns/shuffle.hpp"

namespace spatter {
namespace {

// x^-alpha for x from 1 to 2. std::pow rounds differently from library to library.
double inverse_power(double x, double alpha) {
  const double z = (x - 1) / (x + 1);
  double series = 0;
  for (int k = 23; k >= 1; k -= 2) series = series * z * z + 1.0 / k;
  const double exponent = -alpha * 2 * z * series / 64;
  double power = 1;
  for (int k = 7; k >= 1; --k) power = 1 + power * exponent * (1.0 / k);
  for (int squarings = 0; squarings < 6; ++squarings) power *= power;
  return power;
}

// A permutation of [0, rows): one of the next power of two, applied until it lands in range.
Index row_of_rank(std::uint64_t rank, std::uint64_t rows, std::uint64_t key) {
  const auto bits = static_cast<int>(std::bit_width(rows - 1));
  do {
    for (int round = 0; round < 4; ++round) {
      rank = (rank * 0x9e3779b97f4a7c15U + std::rotr(key, 16 * round)) & (std::bit_ceil(rows) - 1);
      rank ^= rank >> (bits / 2 + 1);
    }
  } while (rank >= rows);
  return static_cast<Index>(rank);
}

}  // namespace

// Rejection sampling. Ranks 2^j to 2^(j+1) - 1 are proposed with the weight of the first of them.
std::vector<Index> draw_zipf(Index count, Index rows, double alpha, std::uint64_t seed) {
  if (alpha == 0) return draw_many(count, rows, seed);
  std::vector<double> cumulative;
  double weight = 1;
  for (Index first = 1; first <= rows; first *= 2, weight *= inverse_power(2, alpha)) {
    cumulative.push_back((cumulative.empty() ? 0 : cumulative.back()) +
                         weight * static_cast<double>(std::min(first, rows - first + 1)));
  }
  std::mt19937_64 random(seed);
  const auto fraction = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  const std::uint64_t key = random();
  std::vector<Index> draws;
  draws.reserve(count);
  while (std::ssize(draws) < count) {
    const auto octave =
        std::upper_bound(cumulative.begin(), cumulative.end() - 1, fraction() * cumulative.back());
    const Index first = Index{1} << (octave - cumulative.begin());
    const Index rank = first + draw_below(std::min(first, rows - first + 1), random);
    if (fraction() < inverse_power(static_cast<double>(rank) / static_cast<double>(first), alpha))
      draws.push_back(row_of_rank(rank - 1, rows, key));
  }
  return draws;
}

Pattern table_pattern(Sides sides, Index n, Index rows, double alpha, std::uint64_t seed) {
  const auto side = [&](std::uint64_t own_seed) {
    return Side{
        IndexList::generated(n, rows - 1, [=] { return draw_zipf(n, rows, alpha, own_seed); })};
  };
  Pattern pattern{.length = n};
  if (sides.gathers) pattern.gather = side(seed);
  if (sides.scatters) pattern.scatter = side(sides.gathers ? ~seed : seed);
  return pattern;
}

}  // namespace spatter
