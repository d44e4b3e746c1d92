#include "patterns/zipf.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace spatter {
namespace {

std::vector<double> counts_of(const std::vector<Index>& draws, Index rows) {
  std::vector<double> counts(rows);
  for (const Index row : draws) ++counts.at(row);
  return counts;
}

// Pearson's statistic, for the rows sorted by how often they were drawn.
double misfit(std::vector<double> counts, double alpha) {
  std::ranges::sort(counts, std::greater());
  std::vector<double> weights(counts.size());
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = std::pow(k + 1, -alpha);
  const double scale = std::accumulate(counts.begin(), counts.end(), 0.0) /
                       std::accumulate(weights.begin(), weights.end(), 0.0);
  double sum = 0;
  for (std::size_t k = 0; k < counts.size(); ++k)
    sum += std::pow(counts[k] - scale * weights[k], 2) / (scale * weights[k]);
  return sum;
}

TEST(Zipf, FollowsItsLawAndNoNeighbouringOne) {
  constexpr Index kRows = 21;
  constexpr double kCritical = 45.3;  // chi-squared with 20 degrees, at 0.001
  for (const double alpha : {0.0, 0.5, 1.0, 1.05, 1.15, 2.5}) {
    const auto counts = counts_of(draw_zipf(500'000, kRows, alpha, 1), kRows);
    EXPECT_LT(misfit(counts, alpha), kCritical) << alpha;
    EXPECT_GT(misfit(counts, alpha + 0.03), kCritical) << alpha;
  }
}

TEST(Zipf, ReachesEveryRowAndPutsPopularOnesAnywhere) {
  for (const Index rows : {1, 2, 3, 64, 65, 1000})
    EXPECT_GT(std::ranges::min(counts_of(draw_zipf(50 * rows, rows, 0.2, 3), rows)), 0) << rows;
  std::vector<Index> draws = draw_zipf(100'000, 1 << 20, 1.15, 1);
  for (Index& row : draws) row >>= 17;
  EXPECT_GT(std::ranges::min(counts_of(draws, 8)), 5000);
}

// Rows of one name did the same work, on every machine and in every release.
TEST(Zipf, DrawsAreFixed) {
  const auto digest = [](double alpha) {
    return digest_of(table_pattern({.gathers = true}, 100'000, 10'000'000, alpha, 1));
  };
  EXPECT_EQ(digest(0), 14738985296243761931U);
  EXPECT_EQ(digest(1.15), 6702085589407975971U);
}

}  // namespace
}  // namespace spatter
