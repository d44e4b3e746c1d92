#pragma once

#include "patterns/pattern.hpp"
#include "patterns/rows.hpp"

// The same accesses in another order, or to elements that lie elsewhere. Each permutation lists
// old places in their new order, so in NumPy `new = old[permutation]`.
namespace spatter {

struct Reordered {
  Pattern pattern;
  std::vector<Index> rows = {};  ///< empty if they did not move
  /// The elements of each indexed array, without those that no access reaches; empty if they did
  /// not move.
  std::vector<Index> source = {};
  std::vector<Index> target = {};
};

/// Whole rows in the order of their least index: of the scatter's, if there is one. Equal rows keep
/// their order, and a short last row among rows of one length stays last. A replay's list is
/// sorted, and its repeats stay as they are. If the pattern has offsets, `rows` are those of them
/// that are not empty, and the empty ones go last.
Reordered sorted(const Pattern& pattern, const Rows& rows);

/// The accesses of each row of a gather, by their index. `rows` of the result are single accesses.
Reordered sorted_within(const Pattern& pattern, const Rows& rows);

/// Whether every repeat reaches the same elements, as renumbering needs.
bool can_renumber(const Pattern& pattern);

Reordered renumbered_by_first_use(const Pattern& pattern);

/// By reverse Cuthill-McKee, and then sorted.
Reordered renumbered_as_mesh(const Pattern& pattern, const Rows& rows);

/// The same for two lists that give the source and the target of each edge. One numbering serves
/// both.
Reordered renumbered_as_graph(const Pattern& pattern);

/// Whether both sides are indexed, and go through the same accesses.
bool has_equal_sides(const Pattern& pattern);

}  // namespace spatter
