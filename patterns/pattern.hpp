#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "patterns/index_list.hpp"
#include "patterns/shape.hpp"

namespace spatter {

/// Which arrays of a kernel are reached through indices.
struct Sides {
  bool gathers = false;   ///< the source is indexed
  bool scatters = false;  ///< the target is indexed
  bool nested = false;    ///< through an inner list as well
};

/// How an indexed array is accessed: element j of repeat i is at base(i) + indices[j].
struct Side {
  IndexList indices;
  IndexList inner = {};                    ///< if not empty, element j is at indices[inner[j]]
  std::vector<Index> deltas = {0};         ///< cyclic steps from one repeat's base to the next
  std::optional<std::uint64_t> seed = {};  ///< if set, each repeat takes a random repeat's base
};

/// `length` accesses, made `count` times. An array with no Side is dense: access j of repeat i
/// is at j + length x (i mod wrap). The paper's case is one long list, played once. Positions
/// count rows of the shape, which are single elements unless it has a width.
struct Pattern {
  Index length = 0;
  Index count = 1;
  Index wrap = 1;
  std::optional<Side> gather = {};
  std::optional<Side> scatter = {};
  Shape shape = {};
  bool has_one_list = false;  ///< the scatter goes through the gather's list, which is read once
  /// In place of equal bags: where each starts in the list, and where the last one ends.
  IndexList offsets = {};

  /// The rows that one repeat writes to a dense target: one for each bag.
  Index target_length() const {
    return offsets.empty() ? (length + shape.bag - 1) / shape.bag : offsets.size() - 1;
  }
  /// The lists' worth of a dense array that a pass reaches.
  Index slots() const { return std::min(wrap, count); }
  /// Accesses in a pass. Throws InputError if their bytes would overflow 64 bits.
  Index elements() const;
  /// The most elements of each target that a pass writes through indices; INT64_MAX for a dense
  /// one.
  Index elements_scattered() const;
};

/// Where each repeat starts, in elements from the array's start. Whole pages are added or removed
/// so that the lowest access falls in the array's first 4 KiB, whatever the signs of the indices.
struct Bases {
  std::vector<Index> table = {0};
  Index shift = 0;  ///< added each time that the table starts again

  Index at(Index repeat) const {
    const Index period = std::ssize(table);
    if (period == 1) return table[0] + repeat * shift;
    return table[repeat % period] + repeat / period * shift;
  }
};

Bases bases_of(const Side& side, Index count);

/// The size of bases_of()'s table, without building it.
Index bases_period(const Side& side, Index count);

/// Elements that the indexed array needs. Throws InputError if that overflows 64 bits.
Index extent_of(const Side& side, Index count);

/// The index of each element of a repeat, with the inner list applied.
IndexList resolved_indices(const Side& side);

/// The pattern's offsets, or those of its equal bags.
IndexList offsets_of(const Pattern& pattern);

/// Accesses [begin, end) of the list, with the bags that start there. One that straddles an edge is
/// cut in two, unless the bags are equal.
Pattern slice_of(Pattern pattern, Index begin, Index end);

/// The paper's pattern: index i is i x stride. A nested side shuffles its inner list.
Pattern uniform_pattern(Sides sides, Index n, Index stride, int shuffled_pct, std::uint64_t seed);

/// `indices` with their 4 KiB pages renumbered in order of first use.
IndexList compress_pages(const IndexList& indices);

/// The pattern without the 4 KiB pages that no index reaches. The others keep their order, and an
/// index that is on both sides stays the same on both.
Pattern without_unused_pages(Pattern pattern);

/// A hash of the accesses, the same on every machine. Result files store it, so it must not change.
std::uint64_t digest_of(const Pattern& pattern);

}  // namespace spatter
