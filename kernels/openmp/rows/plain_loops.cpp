#include "kernels/openmp/rows/loops.hpp"

// Sums of rows, in the loops that an application would have.
namespace spatter {
namespace {

template <class T>
SPATTER_INLINE Index sign_bit(T term) {
  return static_cast<Index>(std::bit_cast<BitsOf<T>>(term) >> (8 * sizeof(T) - 1));
}

// An application's compiler knows a small width, and keeps the sums in registers.
constexpr int kWidestKnown = 8;
// It reads all the fields at an index together. A whole row of one field at a time would find more
// of that field in the caches.
constexpr Index kTermsOfAField = 16;

template <Terms Kind, int Width, class T, class Entry>
SPATTER_INLINE void sum_in_registers(const T* source, const Entry* list, const T* values,
                                     Index first, Index stop, T* sums, bool goes_on) {
  std::array<T, Width> own = {};
  if (goes_on) std::copy_n(sums, Width, own.begin());
  Index wait = 0;
  for (Index j = first; j < stop; ++j) {
    const T* const term = source + (list[j] + wait) * Width;
#pragma GCC unroll 8
    for (int k = 0; k < Width; ++k)
      own[k] += Kind == Terms::kWeighted ? values[j] * term[k] : term[k];
    if constexpr (Kind == Terms::kChained) wait = sign_bit(term[0]);
  }
#pragma GCC unroll 8
  for (int k = 0; k < Width; ++k) sums[k] = own[k];
}

template <Terms Kind, class T, class Entry>
SPATTER_INLINE void sum_in_memory(const T* source, const Entry* list, const T* values, Index first,
                                  Index stop, T* __restrict sums, Index width, bool goes_on) {
  if (!goes_on) std::fill_n(sums, width, T{0});
  Index wait = 0;
  for (Index j = first; j < stop; ++j) {
    const T* __restrict const term = source + (list[j] + wait) * width;
    const T value = Kind == Terms::kWeighted ? values[j] : 1;
#pragma omp simd
    for (Index k = 0; k < width; ++k) sums[k] += value * term[k];
    if constexpr (Kind == Terms::kChained) wait = sign_bit(term[0]);
  }
}

// Row r has the terms from `start(r)` on. A `Fields` or `Width` of 0 is the shape's.
template <Terms Kind, class T, class Entry, int Fields, int Width, class Start>
SPATTER_INLINE void sum_rows(const Operands& o, const T* values, const Span& span, Index begin,
                             Index end, const Start& start) {
  const auto* const list = static_cast<const Entry*>(o.gather);
  const Index width = Width > 0 ? Width : o.shape.width;
  const int fields = Fields > 0 ? Fields : o.shape.fields;
  std::array<T*, (Fields > 0 ? Fields : kMostFields)> targets;
  std::array<const T*, targets.size()> sources;
  for (int field = 0; field < fields; ++field) {
    targets[field] = static_cast<T*>(o.target[field]) + span.target * width;
    sources[field] = static_cast<const T*>(o.source[field]) + span.source * width;
    // Or g++ adds the span's offsets again in each access, which leaves fewer misses in flight.
    asm("" : "+r"(targets[field]), "+r"(sources[field]));
  }
  for (Index row = begin; row < end; ++row) {
    const Index row_first = start(row);
    const Index row_stop = start(row + 1);
    Index first = row_first;
    do {
      const Index stop = fields == 1 ? row_stop : std::min(row_stop, first + kTermsOfAField);
      const bool goes_on = Fields != 1 && first != row_first;
      for (int field = 0; field < fields; ++field) {
        T* const sums = targets[field] + row * width;
        if constexpr (Width > 0) {
          sum_in_registers<Kind, Width>(sources[field], list, values, first, stop, sums, goes_on);
        } else {
          sum_in_memory<Kind>(sources[field], list, values, first, stop, sums, width, goes_on);
        }
      }
      first = stop;
    } while (Fields != 1 && first < row_stop);
  }
}

template <Terms Kind, class T, class Entry, int Fields, int Width>
void with_offsets(const Operands& o, const RowOperands& rows, const Span& span, Index begin,
                  Index end) {
  const auto* const offsets = static_cast<const Entry*>(rows.offsets);
  sum_rows<Kind, T, Entry, Fields, Width>(o, static_cast<const T*>(rows.values), span, begin, end,
                                          [=](Index row) { return offsets[row]; });
}

template <class T, class Entry, int Fields, int Width>
void with_bags(const Operands& o, const RowOperands& /*rows*/, const Span& span, Index begin,
               Index end) {
  sum_rows<Terms::kGathered, T, Entry, Fields, Width>(
      o, nullptr, span, begin, end,
      [bag = o.shape.bag, length = span.length](Index row) { return std::min(row * bag, length); });
}

template <class T, class Entry, int Fields, int Width>
WholeRows loop_for(Terms terms, bool reads_offsets) {
  if (!reads_offsets) return with_bags<T, Entry, Fields, Width>;
  if (terms == Terms::kGathered) return with_offsets<Terms::kGathered, T, Entry, Fields, Width>;
  if (terms == Terms::kWeighted) return with_offsets<Terms::kWeighted, T, Entry, Fields, Width>;
  return with_offsets<Terms::kChained, T, Entry, Fields, Width>;
}

template <class T, class Entry, int Width = kWidestKnown>
WholeRows loop_for_width(Terms terms, Index width, bool reads_offsets) {
  if constexpr (Width > 0) {
    if (width != Width) return loop_for_width<T, Entry, Width - 1>(terms, width, reads_offsets);
  }
  return loop_for<T, Entry, 0, Width>(terms, reads_offsets);
}

}  // namespace

WholeRows plain_sums(Terms terms, const Shape& shape, bool reads_offsets) {
  return with_types(shape, [&]<class T, class Entry>(T /*element*/, Entry /*entry*/) {
    return shape.is_one_element() ? loop_for<T, Entry, 1, 1>(terms, reads_offsets)
                                  : loop_for_width<T, Entry>(terms, shape.width, reads_offsets);
  });
}

}  // namespace spatter
