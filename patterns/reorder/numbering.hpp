#pragma once

#include "patterns/rows.hpp"

namespace spatter {

/// The distinct values of a list, numbered from 0. Lists have at most 2^30 values.
struct Numbering {
  std::vector<std::uint32_t> numbers;  ///< of each value of the list, in turn
  std::vector<Index> values;           ///< that each number stands for
};

Numbering number_by_first_use(std::span<const Index> list);

/// Reverse Cuthill-McKee, where the values of a row are neighbours. Its time is linear in the list,
/// however long the rows are, and a matrix need not be square.
Numbering number_by_cuthill_mckee(std::span<const Index> list, const Rows& rows);

}  // namespace spatter
