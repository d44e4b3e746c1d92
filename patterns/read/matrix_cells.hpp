#pragma once

#include <utility>
#include <vector>

#include "patterns/read/index_table.hpp"

namespace spatter {

/// Where a matrix has entries, as one of the readers gives it: from 0, in any order.
struct MatrixCells {
  std::vector<std::pair<Index, Index>> cells = {};
  Index rows = 0;  ///< 0 for an edge list, which states no size
  Index columns = 0;
  int stored_bytes = 0;  ///< as in Reading

  void add(Index row, Index column) {
    require_room(std::ssize(cells) + 1);
    cells.emplace_back(row, column);
  }
};

}  // namespace spatter
