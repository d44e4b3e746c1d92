#include "patterns/traffic.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "patterns/shuffle.hpp"

namespace spatter {
namespace {

std::vector<Index> copy_of(const IndexList& list) {
  return {list.values().begin(), list.values().end()};
}

TEST(Uniform, ShufflesOnlyThePartAskedFor) {
  for (const int percent : {0, 10, 50, 100}) {
    std::vector<Index> indices = copy_of(IndexList::strided(10000, 3, percent, 1));
    Index moved = 0;
    for (Index i = 0; i < 10000; ++i) moved += indices[i] != 3 * i;
    EXPECT_LE(moved, 100 * percent);
    EXPECT_GE(moved, 100 * percent - 10);  // a shuffle leaves about one in place
    std::ranges::sort(indices);
    EXPECT_EQ(indices, copy_of(IndexList::strided(10000, 3, 0, 1)));
  }
}

// Stored results name a seed, so its shuffle must never change.
TEST(Uniform, ShuffleIsFixedForASeed) {
  EXPECT_EQ(copy_of(IndexList::strided(8, 1, 100, 1)),
            (std::vector<Index>{3, 4, 5, 7, 6, 2, 0, 1}));
}

TEST(Uniform, TheSidesOfGsAreShuffledIndependently) {
  const Pattern pattern = uniform_pattern({.gathers = true, .scatters = true}, 100, 1, 100, 1);
  EXPECT_NE(copy_of(pattern.gather->indices), copy_of(pattern.scatter->indices));
}

TEST(Traffic, OfThePapersGather) {
  const Pattern pattern = uniform_pattern({.gathers = true}, 1024, 4, 100, 1);
  EXPECT_EQ(index_bytes(pattern), 8192);
  const LineBytes lines = line_bytes(pattern, 64);
  EXPECT_EQ(lines.source, 512 * 64);
  EXPECT_EQ(lines.target, 8192);
  EXPECT_EQ(line_bytes(pattern, 32).source, 1024 * 32);
}

TEST(Traffic, AgreesWithWritingOutEveryAccess) {
  std::mt19937_64 random(1);
  const auto between = [&](Index least, Index most) {
    return least + static_cast<Index>(random() % (most - least + 1));
  };
  for (int round = 0; round < 400; ++round) {
    std::vector<Index> indices(between(1, 9));
    for (Index& index : indices) index = between(-600, 600);
    Side side{IndexList(indices), {}, std::vector<Index>(between(1, 3))};
    for (Index& delta : side.deltas) delta = between(-20, 20);
    if (round % 5 == 0) side.seed = round;
    const Index count = between(1, 70);
    const Index group = Index{1} << between(0, 4);

    const Bases bases = bases_of(side, count);
    std::set<Index> groups;
    for (Index i = 0, stepped = 0; i < count; stepped += side.deltas[i++ % side.deltas.size()]) {
      if (!side.seed) {
        ASSERT_EQ(bases.at(i) - bases.at(0), stepped);
      }
      for (const Index index : indices) {
        ASSERT_GE(bases.at(i) + index, 0);
        ASSERT_LT(bases.at(i) + index, extent_of(side, count));
        groups.insert((bases.at(i) + index) / group);
      }
    }
    ASSERT_EQ(groups_touched(side, count, group), std::ssize(groups)) << round;
  }
}

TEST(Traffic, CountsLongListsAndHugeReplays) {
  const Side list{IndexList(draw_many(3'000'000, 1000, 1))};
  EXPECT_EQ(groups_touched(list, 1, 8), 125);
  const Side replay{IndexList({0, 1}), {}, {4}};
  EXPECT_EQ(groups_touched(replay, 30'000'000'000, 8), 15'000'000'000);
}

TEST(Compress, RenumbersPagesInOrderOfFirstUse) {
  EXPECT_EQ(copy_of(compress_pages(IndexList({5121, 3, 5130, -1}))),
            (std::vector<Index>{1, 515, 10, 1535}));
}

}  // namespace
}  // namespace spatter
