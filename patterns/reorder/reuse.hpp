#pragma once

#include "patterns/pattern.hpp"

// Which accesses would hit in a cache, by their reuse distance: the bytes of the distinct lines
// that are touched between two uses of a line. The time is linear in the accesses.
namespace spatter {

/// A fully associative cache that evicts what was used least recently; or a TLB.
struct LruCache {
  Index bytes;
  Index unit;         ///< a line, or a page
  int instances = 1;  ///< each sees an equal part of the pass
};

/// Of the indexed arrays, in a pass that follows others.
struct Reuse {
  double hit_share;
  double missed_bytes;  ///< in whole units, for each access
};

/// A replay with more accesses than this, and than its list, is judged by its start.
inline constexpr Index kMostReplayedAccesses = Index{1} << 24;

/// `streamed_bytes` are those of the lists and the dense arrays, for each access. They take room.
Reuse reuse_in(const Pattern& pattern, const LruCache& cache, double streamed_bytes);

/// The row that each of `accesses` accesses of a pass reaches, from its `first` on.
std::vector<Index> rows_reached(const Side& side, Index count, Index accesses, Index first = 0);

}  // namespace spatter
