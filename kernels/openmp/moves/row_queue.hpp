#pragma once

#include "kernels/openmp/moves/loops.hpp"

namespace spatter {

/// Asks for every line of a row that starts at `offset` bytes.
template <int Level>
SPATTER_INLINE void prefetch_row(const void* array, Index offset, Index bytes) {
  const auto* const start = static_cast<const char*>(array);
  Index line = 0;
  do {
    prefetch<Level>(start, offset, line);
  } while ((line += 64) < bytes);
  // Arrays start on a line, so only rows of other sizes than these can straddle one more.
  if (bytes % 64 != 0 && (bytes & (bytes - 1)) != 0) prefetch<Level>(start, offset, bytes - 1);
}

/// How many accesses ahead to look, for `lines` lines to be on their way.
inline Index rows_ahead(const Shape& shape, Index lines) {
  const Index each = shape.fields * ((shape.row_bytes() + 63) / 64);
  return lines == 0 ? 0 : std::max<Index>(lines / each, 1);
}

/// Accesses that wait to be made, as byte offsets into the source and the target. Lists of any
/// type, inner lists, chunks and repeats all end up here, so the loops that move rows know none of
/// them, and can always look ahead.
class RowQueue {
 public:
  /// Makes the first `count` accesses. It may look `ahead` accesses past them.
  using Mover = void (*)(const Operands&, const Index* from, const Index* to, Index count,
                         Index ahead, Index level);

  RowQueue(Mover mover, const Operands& operands, const Prefetch& prefetch);

  /// Adds accesses [begin, end) of one repeat, and makes those that have waited long enough.
  void push(const Span& span, Index begin, Index end);
  /// Makes the rest.
  void finish();

 private:
  // Long enough to hide the refill, and short enough for the misses in flight to outlast it.
  static constexpr Index kBatch = 128;

  Mover mover_;
  const Operands& operands_;
  Index level_;
  Index ahead_;
  Index size_ = 0;
  std::array<Index, kBatch + 2 * kLargestDistance> from_;
  std::array<Index, kBatch + 2 * kLargestDistance> to_;
};

}  // namespace spatter
