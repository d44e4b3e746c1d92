#include "kernels/openmp/rows/loops.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/rows/sum_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {

#include "kernels/openmp/moves/pieces_inl.hpp"

// Arrays start on a line, so a row of one piece lies in one.
template <int Level, int Bytes, int Count>
SPATTER_INLINE void prefetch_pieces(const void* array, std::uintptr_t offset, Index bytes) {
#pragma GCC unroll 8
  for (int at = 0; at < Bytes * Count; at += 64) prefetch<Level>(array, offset + at);
  if (Count > 1 && (Bytes < 64 || bytes % 64 != 0)) prefetch<Level>(array, offset + bytes - 1);
}

/// Sums `Count` pieces of the rows of N bags in registers, and goes round again for longer rows.
/// The last piece ends where the row does, so it may overlap the one before. With `IsOne` the N are
/// parts of one bag, which has `rest` more rows after them. One bag may have `values`.
template <class T, int Bytes, int Count, int N, bool IsOne = false, class Entry,
          class Values = std::nullptr_t>
SPATTER_INLINE void sum_group(const char* source, const Entry* list, Index bag, char* to,
                              Index bytes, const Lookahead& ahead, Index rest = 0,
                              Values values = {}) {
  constexpr bool kIsWeighted = std::is_pointer_v<Values>;
  const Index span = Bytes < 64 ? bytes : std::min<Index>(bytes, Bytes * Count);
  prefetch<1>(list, ahead.in_order * sizeof(Entry));
  if constexpr (kIsWeighted) prefetch<1>(values, ahead.in_order * sizeof(T));
  Index done = 0;
  do {
    const Index column = std::min(done, bytes - span);
    const auto place = [&](int k) { return column + (k + 1 < Count ? k * Bytes : span - Bytes); };
    Piece<T, Bytes> sums[N][Count] = {};
    const Entry* entry = list;
    for (; entry < list + bag; ++entry) {
      SPATTER_AT_LEVEL(ahead.level, {
        _Pragma("GCC unroll 4") for (int n = 0; n < N; ++n) {
          // Spare entries hold anything, so this arithmetic may wrap.
          const auto later = static_cast<std::uintptr_t>(entry[n * bag + ahead.entries]) * bytes;
          prefetch_pieces<kLevel, Bytes, Count>(source, ahead.source + later + column, span);
        }
      })
#pragma GCC unroll 4
      for (int n = 0; n < N; ++n) {
        const char* const row = source + entry[n * bag] * bytes;
#pragma GCC unroll 8
        for (int k = 0; k < Count; ++k) {
          auto piece = Piece<T, Bytes>::at(row + place(k));
          if constexpr (kIsWeighted) piece.scale(values[entry - list]);
          sums[n][k].add(piece);
        }
      }
    }
    for (entry = list + N * bag; IsOne && rest > 0; --rest, ++entry) {
      const auto later = static_cast<std::uintptr_t>(entry[ahead.entries]) * bytes;
      SPATTER_AT_LEVEL(ahead.level,
                       (prefetch_pieces<kLevel, Bytes, Count>(source, ahead.source + later, span));)
      for (int k = 0; k < Count; ++k) sums[0][k].add(source + *entry * bytes + place(k));
    }
#pragma GCC unroll 8
    for (int k = 0; k < Count; ++k) {
#pragma GCC unroll 4
      for (int n = N - 1; n >= 0; --n) {
        if (IsOne && n > 0) sums[n / 2][k].add(sums[n][k]);
        if (!IsOne || n == 0) sums[n][k].put(to + n * bytes + place(k));
      }
    }
  } while (Bytes * Count > 128 && (done += span) < bytes);
}

template <class T, class Entry, int Bytes, int Count>
void sum_bags(const RowTile& tile) {
  const auto o = tile.arrays.as<char, Entry>();
  const Lookahead& ahead = tile.ahead;
  const Index bytes = Count == 1 ? Bytes : tile.row_bytes;
  const Index bag = tile.bag;
  for (Output output(tile, false); output.next();) {
    char* to = output.place();
    Index j = output.begin() * bag;
    const Index end = std::min(tile.length, output.end() * bag);
    // One short row is too little work for the loop around it.
    if constexpr (Bytes < 32) {
      for (; 4 * bag <= kLargestVec && j + 4 * bag <= end; j += 4 * bag, to += 4 * bytes)
        sum_group<T, Bytes, Count, 4>(o.source, o.gather + j, bag, to, bytes, ahead);
      for (; bag >= 8 && j + bag <= end; j += bag, to += bytes)
        sum_group<T, Bytes, Count, 4, true>(o.source, o.gather + j, bag / 4, to, bytes, ahead,
                                            bag % 4);
    }
    for (; j < end; j += bag, to += bytes)
      sum_group<T, Bytes, Count, 1>(o.source, o.gather + j, std::min(bag, end - j), to, bytes,
                                    ahead);
  }
}

template <class T, class Entry, int Bytes, int Count, bool IsWeighted>
void sum_rows(const RowTile& tile) {
  const auto o = tile.arrays.as<char, Entry>();
  const auto* const offsets = static_cast<const Entry*>(tile.rows.offsets);
  const Lookahead ahead = tile.ahead;
  const Index bytes = Count == 1 ? Bytes : tile.row_bytes;
  for (Output output(tile, false); output.next();) {
    char* to = output.place();
    for (Index row = output.begin(); row < output.end(); ++row, to += bytes) {
      const Index j = offsets[row];
      std::conditional_t<IsWeighted, const T*, std::nullptr_t> values{};
      if constexpr (IsWeighted) values = static_cast<const T*>(tile.rows.values) + j;
      sum_group<T, Bytes, Count, 1>(o.source, o.gather + j, offsets[row + 1] - j, to, bytes, ahead,
                                    0, values);
    }
  }
}

template <class T, class Entry, int Bytes, int Count>
void sum_tile(const RowTile& tile) {
  if (tile.rows.offsets == nullptr) return sum_bags<T, Entry, Bytes, Count>(tile);
  if (tile.rows.values == nullptr) return sum_rows<T, Entry, Bytes, Count, false>(tile);
  sum_rows<T, Entry, Bytes, Count, true>(tile);
}

// Sixteen vectors, or 512 bytes.
constexpr int kMostPieces = std::min(16 / Piece<float, 64>::kCount, 8);

/// With the fewest pieces that cover a row in the fewest rounds of its bag.
template <class T, class Entry, int Bytes, int Count = Bytes == 64 ? kMostPieces : 2>
SumTile loop_for(Index bytes) {
  if constexpr (Count > 1) {
    const Index rounds = (bytes - 1) / (64 * kMostPieces) + 1;
    if (rounds * (Count - 1) * Bytes >= bytes) return loop_for<T, Entry, Bytes, Count - 1>(bytes);
  }
  return sum_tile<T, Entry, Bytes, Count>;
}

SumTile vector_sums_here(const Shape& shape) {
  const Index bytes = shape.row_bytes();
  return with_types(shape, [&]<class T, class Entry>(T /*element*/, Entry /*entry*/) {
    return with_piece<sizeof(T)>(bytes, [&](auto size) -> SumTile {
      if constexpr (kIsCompiledHere<size>) return loop_for<T, Entry, size>(bytes);
      return nullptr;
    });
  });
}

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(vector_sums_here);

SumTile vector_sums(const Shape& shape) {
  const SumTile wide = HWY_DYNAMIC_DISPATCH(vector_sums_here)(shape);
  return wide != nullptr ? wide : HWY_STATIC_DISPATCH(vector_sums_here)(shape);
}

}  // namespace spatter
#endif
