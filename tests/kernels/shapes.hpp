#pragma once

#include <algorithm>
#include <vector>

#include "patterns/pattern.hpp"

// Awkward patterns for a kernel with any sides.
namespace spatter::test {

inline std::vector<Index> spaced(Index length, Index stride, Index first = 0) {
  std::vector<Index> indices(length);
  for (Index j = 0; j < length; ++j) indices[j] = first + j * stride;
  return indices;
}

/// The scatter side and any inner list run backwards, so that a mix-up of lists shows.
inline Pattern replayed(Sides sides, std::vector<Index> indices, Index count,
                        const std::vector<Index>& deltas, Index wrap = 1,
                        std::optional<std::uint64_t> seed = {}) {
  const Index length = std::ssize(indices);
  const IndexList inner = sides.nested ? IndexList(spaced(length, -1, length - 1)) : IndexList();
  Pattern pattern{length, count, wrap};
  if (sides.gathers) pattern.gather = Side{IndexList(indices), inner, deltas, seed};
  std::ranges::reverse(indices);
  if (sides.scatters) pattern.scatter = Side{IndexList(indices), inner, deltas, seed};
  return pattern;
}

inline std::vector<Pattern> shapes_without_races(Sides sides, Index long_list) {
  return {
      uniform_pattern(sides, 1, 1, 0, 1),
      uniform_pattern(sides, 7, 3, 100, 1),
      uniform_pattern(sides, 67, 1, 50, 2),
      uniform_pattern(sides, long_list - 1, 5, 100, 3),
      replayed(sides, spaced(131, 2, -700), 1, {8}),
      replayed(sides, spaced(4, 1), 19, {4}),
      replayed(sides, spaced(8, 1), 37, {8}),
      replayed(sides, spaced(16, 2), 33, {32}, 33),  // wrap = count: every repeat can be checked
      replayed(sides, spaced(5, 1), 41, {7, 7, 100}, 41),
      replayed(sides, spaced(3, -2, 1), 29, {-9}, 100),
      replayed(sides, spaced(long_list, 1), 2, {long_list},
               2),  // so few repeats that the list is split
  };
}

inline std::vector<Pattern> shapes_with_races(Sides sides, Index long_list) {
  std::vector<Index> repeating(long_list / 4);
  for (Index j = 0; j < long_list / 4; ++j) repeating[j] = j * j % 13;
  return {
      replayed(sides, repeating, 1, {8}),           replayed(sides, spaced(8, 24), 50, {0}),
      replayed(sides, spaced(16, 8), 45, {1}, 4),   replayed(sides, spaced(9, 1), 70, {3, -1}, 3),
      replayed(sides, spaced(8, 1), 60, {8}, 1, 7), replayed(sides, spaced(long_list, 1), 3, {5}),
  };
}

}  // namespace spatter::test
