#include "patterns/reorder/reuse.hpp"

#include <gtest/gtest.h>

#include "patterns/shuffle.hpp"

namespace spatter::test {
namespace {

// The second of two passes through a cache that is kept as a list, the latest line first.
double hit_share_by_simulation(const std::vector<Index>& lines, Index capacity) {
  std::vector<Index> held;
  double hits = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (const Index line : lines) {
      hits += static_cast<double>(pass * std::erase(held, line));
      held.insert(held.begin(), line);
      if (std::ssize(held) > capacity) held.pop_back();
    }
  }
  return hits / static_cast<double>(lines.size());
}

TEST(Reuse, AgreesWithASimulatedCache) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const std::vector<Index> list = draw_many(300, 1 + draw_below(400, random), random());
    Pattern pattern{.length = 300, .gather = Side{IndexList(list)}};
    pattern.shape.width = 1 + trial % 3;
    pattern.shape.fields = 1 + trial % 2;
    std::vector<Index> lines;
    for (const Index index : list) {
      lines.push_back(index * pattern.shape.width / 8);
      if (const Index last = ((index + 1) * pattern.shape.width - 1) / 8; last != lines.back())
        lines.push_back(last);
    }
    const Index capacity = 1 + draw_below(60, random);
    EXPECT_NEAR(reuse_in(pattern, {64 * capacity * pattern.shape.fields, 64}, 0).hit_share,
                hit_share_by_simulation(lines, capacity), 1e-12)
        << trial;
  }
}

TEST(Reuse, OfAnOrderedListDependsOnWhetherAllOfItFits) {
  const Pattern ordered = uniform_pattern({.gathers = true}, 8000, 1, 0, 1);
  EXPECT_EQ(reuse_in(ordered, {64000, 64}, 0).hit_share, 1);
  EXPECT_EQ(reuse_in(ordered, {63936, 64}, 0).hit_share, 0.875);
  EXPECT_EQ(reuse_in(ordered, {63936, 64}, 0).missed_bytes, 8);
  EXPECT_EQ(reuse_in(ordered, {32000, 64, 2}, 0).hit_share, 1);     // each thread has half
  EXPECT_EQ(reuse_in(ordered, {128000, 64}, 16).hit_share, 0.875);  // streams take the room
  EXPECT_EQ(reuse_in(ordered, {200000, 64}, 16).hit_share, 1);
}

TEST(Reuse, CoversEveryThreadsPartOfTheList) {
  std::vector<Index> list(2000);
  for (Index j = 1000; j < 2000; ++j) list[j] = 8 * j;
  const Pattern half_local{.length = 2000, .gather = Side{IndexList(list)}};
  EXPECT_EQ(reuse_in(half_local, {6400, 64, 2}, 0).hit_share, 0.5);
}

TEST(Reuse, ChargesOrderedRowsNoMoreThanTheirBytes) {
  Pattern ordered = uniform_pattern({.gathers = true}, 8000, 1, 0, 1);
  ordered.shape.width = 9;
  EXPECT_EQ(reuse_in(ordered, {6400, 64}, 0).missed_bytes, 72);
}

TEST(Reuse, OfAVeryLongReplayIsThatOfItsStart) {
  const Pattern replay{.length = 2,
                       .count = Index{1} << 40,
                       .gather = Side{.indices = IndexList({0, 1}), .deltas = {8}}};
  EXPECT_EQ(reuse_in(replay, {Index{1} << 40, 64}, 0).hit_share, 0.5);
}

}  // namespace
}  // namespace spatter::test
