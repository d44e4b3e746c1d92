#pragma once

#include "patterns/pattern.hpp"

namespace spatter {

/// How many distinct aligned groups of `group` rows one pass touches in an indexed array: rows
/// for 1, and 64-byte lines of doubles for 8.
Index groups_touched(const Side& side, Index count, Index group);

/// Whether two accesses of one pass scatter to the same cell.
bool has_several_writers(const Pattern& pattern);

/// The most accesses of one pass that meet in one row.
Index most_accesses_to_a_row(const Side& side, Index count);

/// Whether a pass often comes back to a line that it has left, and may find it in a cache.
bool returns_to_lines(const Side& side, Index count, Index row_bytes, Index bytes_per_line);

/// Bytes of the index lists and tables of bases. Each counts once: a replayed list stays in cache.
Index index_bytes(const Pattern& pattern);

/// Bytes of the distinct lines that one pass touches, by array. A dense array counts once.
struct LineBytes {
  Index source = 0;
  Index target = 0;
  Index indices = 0;

  Index total() const { return source + target + indices; }
};
LineBytes line_bytes(const Pattern& pattern, Index bytes_per_line);

}  // namespace spatter
