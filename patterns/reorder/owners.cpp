#include "patterns/reorder/owners.hpp"

#include <numeric>

#include "patterns/reorder/reuse.hpp"

namespace spatter {
namespace {

// Appends the first row of owners (first, last), of whom `rows` has the accesses.
void find_edges(std::span<Index> rows, Index first, Index last, std::vector<Index>& edges) {
  if (last - first < 2) return;
  const Index middle = (first + last) / 2;
  const Index place = std::ssize(rows) * (middle - first) / (last - first);
  std::ranges::nth_element(rows, rows.begin() + place);
  const Index edge = rows[place];
  find_edges(rows.first(std::max<Index>(place, 1)), first, middle, edges);
  edges.push_back(edge);
  find_edges(rows.subspan(place), middle, last, edges);
}

}  // namespace

Owned dealt_by_target(const Pattern& pattern, Index owners, Index line_bytes) {
  const bool stays = can_renumber(pattern);
  const Index length = stays ? pattern.length : pattern.elements();
  const std::vector<Index> targets = rows_reached(*pattern.scatter, pattern.count, length);
  std::vector<Index> edges;
  std::vector<Index> places = targets;
  find_edges(places, 0, owners, edges);
  const Index row_bytes = pattern.shape.row_bytes();
  const Index unit = row_bytes < line_bytes ? line_bytes / std::gcd(line_bytes, row_bytes) : 1;
  for (Index& edge : edges) edge = (edge + unit / 2) / unit * unit;

  Owned owned{pattern, std::vector<Index>(owners + 1)};
  for (Index j = 0; j < length; ++j) {
    places[j] = std::ranges::upper_bound(edges, targets[j]) - edges.begin();
    ++owned.shares[places[j] + 1];
  }
  std::partial_sum(owned.shares.begin(), owned.shares.end(), owned.shares.begin());
  std::vector<Index> next = owned.shares;
  for (Index& place : places) place = next[place]++;
  const auto dealt = [&](const std::vector<Index>& rows) {
    std::vector<Index> list(length);
    for (Index j = 0; j < length; ++j) list[places[j]] = rows[j];
    return Side{IndexList(std::move(list))};
  };
  owned.pattern.length = length;
  if (!stays) owned.pattern.count = 1;
  owned.pattern.scatter = dealt(targets);
  if (pattern.gather) {
    const std::vector<Index> sources = rows_reached(*pattern.gather, pattern.count, length);
    owned.pattern.has_one_list = pattern.has_one_list && sources == targets;
    owned.pattern.gather = dealt(sources);
  }
  return owned;
}

}  // namespace spatter
