#pragma once

#include <span>
#include <vector>

#include "patterns/index_list.hpp"

namespace spatter {

/// A thread's part of the rows. It may begin and end within long ones.
struct RowShare {
  struct Piece {
    Index row = 0;
    Index begin = 0;  ///< in the list
    Index end = 0;
  };

  Piece head;  ///< of a row that an earlier thread starts; it may be empty
  Index begin;
  Index end;
  Piece tail;  ///< the start of row `end`, which later threads finish; it may be empty
};

/// Gives each thread as many terms and rows together, like Merrill and Garland's merge path. With
/// `may_cut`, a row that would tip the balance is cut.
std::vector<RowShare> balanced_shares(std::span<const Index> offsets, Index threads, bool may_cut);

}  // namespace spatter
