#include "kernels/openmp/rows/loops.hpp"

// Tuned sums of single elements over rows of any lengths: the product of a CSR matrix and a vector.
// Prefetches keep their lead from one row into the next.
namespace spatter {
namespace {

template <class T, class Entry, bool IsWeighted, int Level>
class TermsOf {
 public:
  SPATTER_INLINE explicit TermsOf(const RowTile& tile)
      : list_(static_cast<const Entry*>(tile.arrays.gather)),
        later_(list_ + tile.ahead.entries),
        values_(static_cast<const T*>(tile.rows.values)),
        source_(static_cast<const T*>(tile.arrays.source)),
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        fetched_(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(source_) +
                                               tile.ahead.source)) {}

  /// For the lines of the list and the values that come well after term j's.
  SPATTER_INLINE void fetch_in_order(Index j) const {
    constexpr Index kAhead = 256;
    prefetch<1>(list_ + j, kAhead * sizeof(Entry));
    if constexpr (IsWeighted) prefetch<1>(values_ + j, kAhead * sizeof(T));
  }

  SPATTER_INLINE T operator[](Index j) const {
    // Spare entries hold anything, so this arithmetic may wrap.
    if constexpr (Level != kNoPrefetch)
      prefetch<Level>(fetched_, static_cast<std::uintptr_t>(later_[j]) * sizeof(T));
    return IsWeighted ? values_[j] * source_[list_[j]] : source_[list_[j]];
  }

 private:
  const Entry* list_;
  const Entry* later_;
  const T* values_;
  const T* source_;
  const void* fetched_;
};

template <class T, class Entry, class Source>
SPATTER_INLINE void row_by_row(const Source terms, const Entry* offsets, Index rows, T* sums) {
  Index j = offsets[0];
  for (Index row = 0; row < rows; ++row) {
    const Index end = offsets[row + 1];
    T even = 0;
    T odd = 0;
    for (; j + 4 <= end; j += 4) {
      terms.fetch_in_order(j);
      even += terms[j] + terms[j + 2];
      odd += terms[j + 1] + terms[j + 3];
    }
    terms.fetch_in_order(j);
    if (j + 2 <= end) {
      even += terms[j] + terms[j + 1];
      j += 2;
    }
    if (j < end) odd += terms[j++];
    sums[row] = even + odd;
  }
}

// Where short rows differ in length, the branch at each one's end is a guess, and a wrong guess
// empties the core of its misses. Here a running sum starts again at each row, by a mask, and the
// rows then pick theirs up.
template <class T, class Entry, class Source>
SPATTER_INLINE void flat(const Source terms, const Entry* offsets, Index rows, T* sums) {
  using Vector = typename Bundle<T>::Type;  // whose masks need no move to an integer register
  using Mask = typename Bundle<BitsOf<T>>::Type;
  std::array<BitsOf<T>, kLargestVec + 1> keeps;
  std::array<T, kLargestVec + 1> running;  // after each term; the first is the sum of no terms
  running[0] = 0;
  const Index stop = offsets[rows];
  Vector sum{};
  Index row = 0;
  for (Index first = offsets[0]; row < rows; first += kLargestVec) {
    const Index size = std::min<Index>(kLargestVec, stop - first);
    keeps.fill(~BitsOf<T>());
    if (offsets[row] == first) keeps[0] = 0;
    Index ended = row;
    for (; ended < rows && offsets[ended + 1] <= first + size; ++ended)
      keeps[offsets[ended + 1] - first] = 0;
    const auto add = [&](Index k) {
      sum = reinterpret_cast<Vector>(reinterpret_cast<Mask>(sum) & Mask{keeps[k]});
      sum[0] += terms[first + k];
      running[k + 1] = sum[0];
    };
    Index k = 0;
    for (; k + 8 <= size; k += 8) {
      terms.fetch_in_order(first + k);
#pragma GCC unroll 8
      for (Index n = 0; n < 8; ++n) add(k + n);
    }
    for (; k < size; ++k) add(k);
    for (; row < ended; ++row)
      sums[row] = running[(offsets[row + 1] - first) & -Index{offsets[row + 1] > offsets[row]}];
  }
}

template <class T, class Entry, bool IsWeighted, bool IsFlat, int Level>
SPATTER_INLINE void sum_at_level(const RowTile& tile) {
  const TermsOf<T, Entry, IsWeighted, Level> terms(tile);
  for (Output output(tile, false); output.next();) {
    const Entry* const offsets = static_cast<const Entry*>(tile.rows.offsets) + output.begin();
    T* const sums = reinterpret_cast<T*>(output.place());
    if constexpr (IsFlat) flat(terms, offsets, output.end() - output.begin(), sums);
    if constexpr (!IsFlat) row_by_row(terms, offsets, output.end() - output.begin(), sums);
  }
}

template <class T, class Entry, bool IsWeighted, bool IsFlat>
void sum_tile(const RowTile& tile) {
  SPATTER_AT_LEVEL(tile.ahead.level,
                   return sum_at_level<T, Entry, IsWeighted, IsFlat, kLevel>(tile);)
  sum_at_level<T, Entry, IsWeighted, IsFlat, kNoPrefetch>(tile);
}

}  // namespace

SumTile scalar_sums(Terms terms, const Shape& shape, bool is_flat) {
  return with_types(shape, [&]<class T, class Entry>(T /*element*/, Entry /*entry*/) -> SumTile {
    if (terms == Terms::kWeighted)
      return is_flat ? sum_tile<T, Entry, true, true> : sum_tile<T, Entry, true, false>;
    return is_flat ? sum_tile<T, Entry, false, true> : sum_tile<T, Entry, false, false>;
  });
}

}  // namespace spatter
