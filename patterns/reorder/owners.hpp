#pragma once

#include "patterns/reorder/reorder.hpp"

namespace spatter {

struct Owned {
  Pattern pattern;
  /// Where each owner's accesses start in the list, and where the last ones end.
  std::vector<Index> shares;
};

/// Gives each owner a range of the target, in whole lines, with as even a part of the accesses as
/// that allows. An owner's accesses keep their order. Repeats that move become one list.
Owned dealt_by_target(const Pattern& pattern, Index owners, Index line_bytes);

}  // namespace spatter
