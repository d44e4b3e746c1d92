#include "kernels/openmp/moves/row_queue.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/moves/sum_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// One field of one bag.
template <class T, class Entry>
struct Bag {
  const T* source;
  T* sum;
  const Entry* first;
  const Entry* end;
  Index width;
  Index ahead;  // entries; 0: no prefetch
  Index level;
  bool streams;
};

template <class D, class T>
HWY_INLINE void put(hn::Vec<D> sum, D d, T* to, bool streams) {
  if (hn::MaxLanes(d) * sizeof(T) >= 16 && streams) return hn::Stream(sum, d, to);
  hn::StoreU(sum, d, to);
}

// Sums `Vectors` vectors of columns at a time, from `column` on, in registers. They are variables,
// since SVE's vectors cannot be in an array.
template <int Vectors, class D, class T, class Entry>
HWY_INLINE void sum_columns(D d, const Bag<T, Entry>& bag, Index& column) {
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  for (; column + Vectors * lanes <= bag.width; column += Vectors * lanes) {
    auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0;
    for (const Entry* entry = bag.first; entry < bag.end; ++entry) {
      if (bag.ahead > 0) {
        constexpr auto kSize = static_cast<Index>(sizeof(T));
        // Spare entries hold anything, so this arithmetic may wrap.
        const auto later = static_cast<Index>(
            (static_cast<std::uint64_t>(entry[bag.ahead]) * bag.width + column) * kSize);
        if (bag.level == 1) {
          prefetch_row<1>(bag.source, later, Vectors * lanes * kSize);
        } else {
          prefetch_row<2>(bag.source, later, Vectors * lanes * kSize);
        }
      }
      const T* const row = bag.source + *entry * bag.width + column;
      s0 = hn::Add(s0, hn::LoadU(d, row));
      if constexpr (Vectors > 1) s1 = hn::Add(s1, hn::LoadU(d, row + lanes));
      if constexpr (Vectors > 2) s2 = hn::Add(s2, hn::LoadU(d, row + 2 * lanes));
      if constexpr (Vectors > 2) s3 = hn::Add(s3, hn::LoadU(d, row + 3 * lanes));
      if constexpr (Vectors > 4) s4 = hn::Add(s4, hn::LoadU(d, row + 4 * lanes));
      if constexpr (Vectors > 4) s5 = hn::Add(s5, hn::LoadU(d, row + 5 * lanes));
      if constexpr (Vectors > 4) s6 = hn::Add(s6, hn::LoadU(d, row + 6 * lanes));
      if constexpr (Vectors > 4) s7 = hn::Add(s7, hn::LoadU(d, row + 7 * lanes));
    }
    T* const to = bag.sum + column;
    put(s0, d, to, bag.streams);
    if constexpr (Vectors > 1) put(s1, d, to + lanes, bag.streams);
    if constexpr (Vectors > 2) put(s2, d, to + 2 * lanes, bag.streams);
    if constexpr (Vectors > 2) put(s3, d, to + 3 * lanes, bag.streams);
    if constexpr (Vectors > 4) put(s4, d, to + 4 * lanes, bag.streams);
    if constexpr (Vectors > 4) put(s5, d, to + 5 * lanes, bag.streams);
    if constexpr (Vectors > 4) put(s6, d, to + 6 * lanes, bag.streams);
    if constexpr (Vectors > 4) put(s7, d, to + 7 * lanes, bag.streams);
  }
}

template <class T, class Entry>
void sum_bags(const Operands& o, const Span& span, const Share& share, bool streams) {
  const Shape shape = o.shape;
  const auto* const list = static_cast<const Entry*>(o.gather);
  const Index ahead = std::min(rows_ahead(shape, share.prefetch.distance), kSpareEntries);
  const hn::ScalableTag<T> widest;
  streams = streams && hn::Lanes(widest) * sizeof(T) <= 64;  // the rows' alignment
  for (Index begin = share.first; begin < share.end; begin += share.step) {
    for (Index number = begin; number < std::min(share.end, begin + share.chunk); ++number) {
      for (int field = 0; field < shape.fields; ++field) {
        const Bag<T, Entry> bag{
            static_cast<const T*>(o.source[field]) + span.source * shape.width,
            static_cast<T*>(o.target[field]) + (span.target + number) * shape.width,
            list + number * shape.bag,
            list + std::min(span.length, (number + 1) * shape.bag),
            shape.width,
            ahead,
            share.prefetch.level,
            streams};
        Index column = 0;
        sum_columns<8>(widest, bag, column);
        sum_columns<4>(widest, bag, column);
        sum_columns<2>(widest, bag, column);
        sum_columns<1>(widest, bag, column);
        sum_columns<1>(hn::CappedTag<T, 16 / sizeof(T)>(), bag, column);
        sum_columns<1>(hn::CappedTag<T, 1>(), bag, column);
      }
    }
  }
}

template <class T, class Entry, bool Streams>
void sum_along_list(const Operands& o, const Span& span, const Share& share) {
  sum_bags<T, Entry>(o, span, share, Streams);
}

template <class T, class Entry>
AlongList sum_loop(bool streams) {
  return streams ? sum_along_list<T, Entry, true> : sum_along_list<T, Entry, false>;
}

AlongList sum_loop_here(const Shape& shape, bool streams) {
  if (shape.element_bytes == 8) {
    return shape.index_bytes == 8 ? sum_loop<double, Index>(streams)
                                  : sum_loop<double, std::int32_t>(streams);
  }
  return shape.index_bytes == 8 ? sum_loop<float, Index>(streams)
                                : sum_loop<float, std::int32_t>(streams);
}

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(sum_loop_here);

Loops sum_loops(const LoopKey& key) {
  const AlongList along_list = HWY_DYNAMIC_DISPATCH(sum_loop_here)(key.shape, key.streams);
  if (key.streams) return {kCanStream && key.shape.row_bytes() % 64 == 0 ? along_list : nullptr};
  return {along_list, [](const Operands& o, const Replay& replay, const Share& share) {
            repeat_by_repeat(HWY_DYNAMIC_DISPATCH(sum_loop_here)(o.shape, false), o, replay, share);
          }};
}

}  // namespace spatter
#endif
