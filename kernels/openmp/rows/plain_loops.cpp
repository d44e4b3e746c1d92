#include "kernels/openmp/rows/loops.hpp"

// Sums of rows, in the loops that an application would have.
namespace spatter {
namespace {

template <class T>
SPATTER_INLINE Index sign_bit(T term) {
  return static_cast<Index>(std::bit_cast<BitsOf<T>>(term) >> (8 * sizeof(T) - 1));
}

// Row r has the terms from `start(r)` on. With `IsOne` they are single elements, in one field.
template <Terms Kind, class T, class Entry, bool IsOne, class Start>
SPATTER_INLINE void sum_rows(const Operands& o, const T* values, const Span& span, Index begin,
                             Index end, const Start& start) {
  const auto* const list = static_cast<const Entry*>(o.gather);
  const Index width = IsOne ? 1 : o.shape.width;
  const int fields = IsOne ? 1 : o.shape.fields;
  std::array<T*, IsOne ? 1 : kMostFields> targets;
  std::array<const T*, targets.size()> sources;
  for (int field = 0; field < fields; ++field) {
    targets[field] = static_cast<T*>(o.target[field]) + span.target * width;
    sources[field] = static_cast<const T*>(o.source[field]) + span.source * width;
    // Or g++ adds the span's offsets again in each access, which leaves fewer misses in flight.
    asm("" : "+r"(targets[field]), "+r"(sources[field]));
  }
  for (Index row = begin; row < end; ++row) {
    const Index first = start(row);
    const Index stop = start(row + 1);
    for (int field = 0; field < fields; ++field) {
      T* __restrict const sums = targets[field] + row * width;
      T sum = 0;
      Index wait = 0;
      for (Index k = 1; k < width; ++k) sums[k] = 0;
      if (width == 1) {
        for (Index j = first; j < stop; ++j) {
          const T term = sources[field][list[j] + wait];
          sum += Kind == Terms::kWeighted ? values[j] * term : term;
          if constexpr (Kind == Terms::kChained) wait = sign_bit(term);
        }
      }
      sums[0] = sum;
      for (Index j = first; width > 1 && j < stop; ++j) {
        const T* __restrict const term = sources[field] + (list[j] + wait) * width;
        const T value = Kind == Terms::kWeighted ? values[j] : 1;
#pragma omp simd
        for (Index k = 0; k < width; ++k) sums[k] += value * term[k];
        if constexpr (Kind == Terms::kChained) wait = sign_bit(term[0]);
      }
    }
  }
}

template <Terms Kind, class T, class Entry, bool IsOne>
void with_offsets(const Operands& o, const RowOperands& rows, const Span& span, Index begin,
                  Index end) {
  const auto* const offsets = static_cast<const Entry*>(rows.offsets);
  sum_rows<Kind, T, Entry, IsOne>(o, static_cast<const T*>(rows.values), span, begin, end,
                                  [=](Index row) { return offsets[row]; });
}

template <class T, class Entry, bool IsOne>
void with_bags(const Operands& o, const RowOperands& /*rows*/, const Span& span, Index begin,
               Index end) {
  sum_rows<Terms::kGathered, T, Entry, IsOne>(
      o, nullptr, span, begin, end,
      [bag = o.shape.bag, length = span.length](Index row) { return std::min(row * bag, length); });
}

template <class T, class Entry, bool IsOne>
WholeRows loop_for(Terms terms, bool reads_offsets) {
  if (!reads_offsets) return with_bags<T, Entry, IsOne>;
  if (terms == Terms::kGathered) return with_offsets<Terms::kGathered, T, Entry, IsOne>;
  if (terms == Terms::kWeighted) return with_offsets<Terms::kWeighted, T, Entry, IsOne>;
  return with_offsets<Terms::kChained, T, Entry, IsOne>;
}

}  // namespace

WholeRows plain_sums(Terms terms, const Shape& shape, bool reads_offsets) {
  return with_types(shape, [&]<class T, class Entry>(T /*element*/, Entry /*entry*/) {
    return shape.is_one_element() ? loop_for<T, Entry, true>(terms, reads_offsets)
                                  : loop_for<T, Entry, false>(terms, reads_offsets);
  });
}

}  // namespace spatter
