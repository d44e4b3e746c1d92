#include "patterns/cycle.hpp"

#include <gtest/gtest.h>

#include <set>

namespace spatter::test {
namespace {

TEST(RandomCycle, VisitsEveryCellOnceInALap) {
  for (const Index cells : {1, 2, 3, 7, 8, 9, 64, 100, 1000, 4096, 4097}) {
    const RandomCycle cycle(cells);
    std::set<Index> seen;
    Index cell = cycle.cell_after(0);
    for (Index step = 1; step <= cells; ++step) {
      seen.insert(cell = cycle.next(cell));
      ASSERT_EQ(cell, cycle.cell_after(step));
    }
    EXPECT_EQ(std::ssize(seen), cells);
    EXPECT_EQ(*seen.rbegin(), cells - 1);
    EXPECT_EQ(cell, cycle.cell_after(0));
  }
}

// Of 16384 random steps among 2^20 cells, about 1 stays in its page and 85 repeat a distance.
TEST(RandomCycle, GivesAPrefetcherNothingToFollow) {
  const RandomCycle cycle(1 << 20);
  std::set<Index> distances;
  Index in_page = 0;
  for (Index step = 0; step < 16384; ++step) {
    const Index from = cycle.cell_after(step);
    distances.insert(cycle.next(from) - from);
    in_page += cycle.next(from) / 64 == from / 64 ? 1 : 0;
  }
  EXPECT_GT(distances.size(), 16200U);
  EXPECT_LT(in_page, 8);
}

}  // namespace
}  // namespace spatter::test
