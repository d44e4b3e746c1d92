#include "patterns/reorder/reorder.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "patterns/shuffle.hpp"

namespace spatter::test {
namespace {

using List = std::vector<Index>;

List list_of(const Side& side) {
  const IndexList list = resolved_indices(side);
  return {list.values().begin(), list.values().end()};
}

List counting(Index count) {
  List list(count);
  std::iota(list.begin(), list.end(), 0);
  return list;
}

Pattern gather_of(List list) {
  return {.length = std::ssize(list), .gather = Side{IndexList(std::move(list))}};
}

// Undoing the permutations that `changed` states must give back every access of every row.
void expect_same_accesses(const Pattern& given, const Rows& rows, const Reordered& changed) {
  const List order = changed.rows.empty() ? counting(rows.count()) : changed.rows;
  ASSERT_TRUE(std::ranges::is_permutation(order, counting(rows.count())));
  const auto expect_side = [&](const std::optional<Side>& before, const std::optional<Side>& after,
                               const List& elements) {
    ASSERT_EQ(before.has_value(), after.has_value());
    if (!before) return;
    const List old = list_of(*before);
    List wanted;
    for (const Index row : order)
      wanted.insert(wanted.end(), old.begin() + rows.begin(row), old.begin() + rows.begin(row + 1));
    List undone = list_of(*after);
    if (!elements.empty()) {
      EXPECT_EQ(std::multiset(elements.begin(), elements.end()).size(),
                std::set(old.begin(), old.end()).size());
      for (Index& index : undone) index = elements.at(index);
    }
    EXPECT_EQ(undone, wanted);
  };
  expect_side(given.gather, changed.pattern.gather, changed.source);
  expect_side(given.scatter, changed.pattern.scatter, changed.target);
}

TEST(Reorderings, ArePermutationsOfTheSameAccesses) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const Index length = 1 + draw_below(60, random);
    const auto side = [&] {
      List list = draw_many(length, 1 + draw_below(2 * length, random), random());
      const Index spread = trial % 7 == 0 ? Index{1} << 50 : 1;
      for (Index& index : list) index = (index - 5) * spread;
      return Side{IndexList(list),
                  trial % 5 == 0 ? IndexList(draw_many(length, length, random())) : IndexList()};
    };
    Pattern pattern{.length = length};
    if (trial % 4 != 0) pattern.gather = side();
    if (trial % 4 != 1) pattern.scatter = trial % 4 == 2 ? *pattern.gather : side();
    List starts = {0};
    while (starts.back() < length + 3) starts.push_back(starts.back() + 1 + draw_below(5, random));
    for (const Rows& rows :
         {Rows(length, 1), Rows(length, 2), Rows(length, 7), Rows(length, IndexList(starts))}) {
      expect_same_accesses(pattern, rows, sorted(pattern, rows));
      expect_same_accesses(pattern, rows, renumbered_by_first_use(pattern));
      expect_same_accesses(pattern, rows, renumbered_as_mesh(pattern, rows));
    }
  }
}

TEST(Reorderings, SortWholeRowsByTheirLeastIndex) {
  const Pattern edges = gather_of({9, 4, 7, 1, 4, 5, 0});
  const Reordered result = sorted(edges, Rows(7, 2));
  EXPECT_EQ(list_of(*result.pattern.gather), (List{7, 1, 9, 4, 4, 5, 0}));
  EXPECT_EQ(result.rows, (List{1, 0, 2, 3}));  // the short bag stays last
  EXPECT_TRUE(sorted(result.pattern, Rows(7, 2)).rows.empty());
}

TEST(Reorderings, KeepTheOrderOfTheWritersOfACell) {
  Pattern pattern = gather_of({30, 20, 10, 0});
  pattern.scatter = Side{IndexList({1, 0, 1, 0})};
  EXPECT_EQ(list_of(*sorted(pattern, Rows(4, 1)).pattern.gather), (List{20, 0, 30, 10}));
}

TEST(Reorderings, RenumberAFlatListByFirstUse) {
  const Reordered result = renumbered_by_first_use(gather_of({70, -3, 70, 5}));
  EXPECT_EQ(list_of(*result.pattern.gather), (List{0, 1, 0, 2}));
  EXPECT_EQ(result.source, (List{70, -3, 5}));
}

TEST(Reorderings, RenumberOnlyAReplayThatStaysInPlace) {
  Pattern pattern = gather_of({3, 1});
  pattern.count = 2;
  EXPECT_TRUE(can_renumber(pattern));
  pattern.gather->deltas = {0, 8};
  EXPECT_FALSE(can_renumber(pattern));
}

TEST(Reorderings, BringTheNeighboursOfShuffledGridsWithinOneSide) {
  constexpr Index kSide = 30;
  List name = counting(3 * kSide * kSide);
  shuffle_some(name, 100, 1);
  List ends;
  for (Index node = 0; node < std::ssize(name); ++node) {
    if (node % kSide > 0) ends.insert(ends.end(), {name[node], name[node - 1]});
    if (node / kSide % kSide > 0) ends.insert(ends.end(), {name[node], name[node - kSide]});
  }
  const Rows rows(std::ssize(ends), 2);
  const Pattern shuffled = sorted(gather_of(ends), rows).pattern;
  const List after = list_of(*renumbered_as_mesh(shuffled, rows).pattern.gather);
  Index widest = 0;
  for (std::size_t end = 0; end < after.size(); end += 2)
    widest = std::max(widest, std::abs(after[end] - after[end + 1]));
  EXPECT_LE(widest, kSide + 1);
}

}  // namespace
}  // namespace spatter::test
