#pragma once

#include "patterns/pattern.hpp"

namespace spatter {

/// How many distinct aligned groups of `group` elements one pass touches in an indexed array:
/// cells for 1, 64-byte lines for 8.
Index groups_touched(const Side& side, Index count, Index group);

/// Whether two accesses of one pass scatter to the same cell.
bool has_several_writers(const Pattern& pattern);

/// Bytes of the index lists and tables of bases. Each counts once: a replayed list stays in cache.
Index index_bytes(const Pattern& pattern);

/// Bytes of the distinct lines that one pass touches, by array. A dense array counts once.
struct LineBytes {
  Index source = 0;
  Index target = 0;
  Index indices = 0;
};
LineBytes line_bytes(const Pattern& pattern, Index bytes_per_line);

}  // namespace spatter
