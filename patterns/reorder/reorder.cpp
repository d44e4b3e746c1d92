#include "patterns/reorder/reorder.hpp"

#include <array>
#include <numeric>

#include "patterns/reorder/numbering.hpp"

namespace spatter {
namespace {

// Empty if they are in order.
std::vector<Index> order_of_rows(std::span<const Index> list, const Rows& rows) {
  std::vector<std::pair<Index, Index>> keyed(rows.count());
  for (Index row = 0; row < rows.count(); ++row)
    keyed[row] = {std::ranges::min(list.subspan(rows.begin(row), rows.size(row))), row};
  const auto end = keyed.end() - (rows.size(rows.count() - 1) < rows.length() ? 1 : 0);
  if (std::is_sorted(keyed.begin(), end)) return {};
  std::sort(keyed.begin(), end);
  std::vector<Index> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), &std::pair<Index, Index>::second);
  return order;
}

void move_rows(Side& side, const Rows& rows, const std::vector<Index>& order) {
  IndexList& list = side.inner.empty() ? side.indices : side.inner;
  const std::span<const Index> old = list.values();
  std::vector<Index> moved;
  moved.reserve(old.size());
  for (const Index row : order) {
    for (const Index index : old.subspan(rows.begin(row), rows.size(row))) moved.push_back(index);
  }
  list = IndexList(std::move(moved));
}

// Returns the old index of each element. An outer entry that no access uses becomes 0.
template <class Number>
std::vector<Index> renumber(Side& side, const Number& number) {
  Numbering numbering = number(resolved_indices(side).values());
  std::vector<Index> indices(side.indices.size());
  const std::span<const Index> inner = side.inner.values();
  for (std::size_t j = 0; j < numbering.numbers.size(); ++j)
    indices[inner.empty() ? j : inner[j]] = numbering.numbers[j];
  side.indices = IndexList(std::move(indices));
  return std::move(numbering.values);
}

template <class Number>
Reordered renumbered(const Pattern& pattern, const Number& number) {
  Reordered result{pattern};
  if (pattern.gather) result.source = renumber(*result.pattern.gather, number);
  if (has_equal_sides(pattern)) {
    result.pattern.scatter = result.pattern.gather;
    result.target = result.source;
  } else if (pattern.scatter) {
    result.target = renumber(*result.pattern.scatter, number);
  }
  return result;
}

}  // namespace

bool has_equal_sides(const Pattern& pattern) {
  const auto &gather = pattern.gather, &scatter = pattern.scatter;
  return gather && scatter && gather->deltas == scatter->deltas && gather->seed == scatter->seed &&
         std::ranges::equal(resolved_indices(*gather).values(),
                            resolved_indices(*scatter).values());
}

Reordered sorted(const Pattern& pattern, const Rows& rows) {
  const IndexList keys = resolved_indices(pattern.scatter ? *pattern.scatter : *pattern.gather);
  Reordered result{pattern, order_of_rows(keys.values(), rows)};
  if (result.rows.empty()) return result;
  if (pattern.gather) move_rows(*result.pattern.gather, rows, result.rows);
  if (has_equal_sides(pattern)) {
    result.pattern.scatter = result.pattern.gather;
  } else if (pattern.scatter) {
    move_rows(*result.pattern.scatter, rows, result.rows);
  }
  if (pattern.offsets.empty()) return result;
  std::vector<Index> offsets = {0};
  for (const Index row : result.rows) offsets.push_back(offsets.back() + rows.size(row));
  offsets.resize(pattern.offsets.size(), pattern.length);
  result.pattern.offsets = IndexList(std::move(offsets));
  return result;
}

Reordered sorted_within(const Pattern& pattern, const Rows& rows) {
  const IndexList keys = resolved_indices(*pattern.gather);
  Reordered result{pattern, std::vector<Index>(pattern.length)};
  std::iota(result.rows.begin(), result.rows.end(), 0);
  for (Index row = 0; row < rows.count(); ++row) {
    std::ranges::stable_sort(std::span(result.rows).subspan(rows.begin(row), rows.size(row)), {},
                             [list = keys.values()](Index place) { return list[place]; });
  }
  move_rows(*result.pattern.gather, Rows(pattern.length, 1), result.rows);
  return result;
}

bool can_renumber(const Pattern& pattern) {
  const auto stays = [](const std::optional<Side>& side) {
    return !side || std::ranges::count(side->deltas, 0) == std::ssize(side->deltas);
  };
  return pattern.count == 1 || (stays(pattern.gather) && stays(pattern.scatter));
}

Reordered renumbered_by_first_use(const Pattern& pattern) {
  return renumbered(pattern, number_by_first_use);
}

Reordered renumbered_as_mesh(const Pattern& pattern, const Rows& rows) {
  Reordered numbered = renumbered(
      pattern, [&](std::span<const Index> list) { return number_by_cuthill_mckee(list, rows); });
  Reordered result = sorted(numbered.pattern, rows);
  result.source = std::move(numbered.source);
  result.target = std::move(numbered.target);
  return result;
}

Reordered renumbered_as_graph(const Pattern& pattern) {
  const std::array old = {pattern.gather->indices.values(), pattern.scatter->indices.values()};
  std::vector<Index> ends(2 * pattern.length);
  for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = old[i % 2][i / 2];
  const Numbering numbering = number_by_cuthill_mckee(ends, Rows(std::ssize(ends), 2));
  std::array<std::vector<Index>, 2> lists;
  for (std::size_t i = 0; i < ends.size(); ++i) lists[i % 2].push_back(numbering.numbers[i]);
  Pattern numbered = pattern;
  numbered.gather->indices = IndexList(std::move(lists[0]));
  numbered.scatter->indices = IndexList(std::move(lists[1]));
  Reordered result = sorted(numbered, Rows(pattern.length, 1));
  result.source = result.target = numbering.values;
  return result;
}

}  // namespace spatter
