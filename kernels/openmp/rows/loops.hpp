#pragma once

#include "kernels/openmp/moves/loops.hpp"
#include "kernels/rows/form.hpp"

// One thread's part of a pass of sums.
namespace spatter {

/// Rows [begin, end) of one repeat, in every field.
using WholeRows = void (*)(const Operands&, const RowOperands&, const Span&, Index begin,
                           Index end);

/// Rows of one field.
struct RowTile : Tile {
  RowOperands rows;
  Index bag;     ///< where there are no offsets
  Index length;  ///< of the list
};
using SumTile = void (*)(const RowTile&);

/// The textbook's loop.
WholeRows plain_sums(Terms terms, const Shape& shape, bool reads_offsets);
/// For terms of one element, with offsets. With `is_flat` it takes kLargestVec terms at a time,
/// whatever rows they are in, and does not branch at a row's end.
SumTile scalar_sums(Terms terms, const Shape& shape, bool is_flat);
/// For wider terms, or equal bags, in the SIMD target in use.
SumTile vector_sums(const Shape& shape);

}  // namespace spatter
