#include "kernels/openmp/moves/row_queue.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/moves/row_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each of these moves one row. `kBytes` is its size, or 0 where that is the shape's. A row that is
// only moved is opaque, whatever its type.

template <Index Bytes>
struct CopyRow {
  static constexpr Index kBytes = Bytes;
  static constexpr bool kReadsTarget = true;
  static HWY_INLINE void move(char* to, const char* from, Index /*bytes*/) {
    std::memcpy(to, from, Bytes);
  }
};

// The last vector overlaps the one before, so there is no tail.
template <class D>
struct CopyVectors {
  static constexpr Index kBytes = 0;
  static constexpr bool kReadsTarget = true;
  static HWY_INLINE void move(char* to, const char* from, Index bytes) {
    const auto each = static_cast<Index>(sizeof(float) * hn::Lanes(D()));
    for (Index at = 0; at < bytes - each; at += each) copy(to + at, from + at);
    copy(to + bytes - each, from + bytes - each);
  }
  static HWY_INLINE void copy(char* to, const char* from) {
    hn::StoreU(hn::LoadU(D(), reinterpret_cast<const float*>(from)), D(),
               reinterpret_cast<float*>(to));
  }
};

// Rows are whole vectors.
template <class D>
struct StreamVectors {
  static constexpr Index kBytes = 0;
  static constexpr bool kReadsTarget = false;
  static HWY_INLINE void move(char* to, const char* from, Index bytes) {
    for (Index at = 0; at < bytes; at += sizeof(float) * hn::Lanes(D())) {
      hn::Stream(hn::Load(D(), reinterpret_cast<const float*>(from + at)), D(),
                 reinterpret_cast<float*>(to + at));
    }
  }
};

template <class Word>
struct StreamWords {
  static constexpr Index kBytes = 0;
  static constexpr bool kReadsTarget = false;
  static HWY_INLINE void move(char* to, const char* from, Index bytes) {
    for (Index at = 0; at < bytes; at += sizeof(Word))
      stream(reinterpret_cast<Word*>(to + at), *reinterpret_cast<const Word*>(from + at));
  }
};

template <Operation Op, class T, int Width = 0>
struct UpdateRow {
  static constexpr Index kBytes = Width * sizeof(T);
  static constexpr bool kReadsTarget = true;
  static HWY_INLINE void move(char* to, const char* from, Index bytes) {
    auto* const target = reinterpret_cast<T*>(to);
    const auto* const source = reinterpret_cast<const T*>(from);
    const auto width = static_cast<Index>(bytes / sizeof(T));
    Index k = 0;
    if constexpr (Op == Operation::kAdd && Width == 0) {
      add_vectors(hn::ScalableTag<T>(), target, source, width, k);
      add_vectors(hn::CappedTag<T, 16 / sizeof(T)>(), target, source, width, k);
    }
#pragma GCC unroll 3
    for (; k < width; ++k) store<Op>(target[k], source[k]);
  }
  template <class D>
  static HWY_INLINE void add_vectors(D d, T* target, const T* source, Index width, Index& k) {
    for (const auto lanes = static_cast<Index>(hn::Lanes(d)); k + lanes <= width; k += lanes)
      hn::StoreU(hn::Add(hn::LoadU(d, target + k), hn::LoadU(d, source + k)), d, target + k);
  }
};

// A `Level` of 0 prefetches nothing. A dense source is left to the hardware's prefetcher.
template <class Row, bool OneField, int Level>
HWY_INLINE void move_queued_at(const Operands& o, const Index* from, const Index* to, Index count,
                               Index ahead) {
  const Index bytes = Row::kBytes > 0 ? Row::kBytes : o.shape.row_bytes();
  const int fields = OneField ? 1 : o.shape.fields;
  const bool fetches_source = o.gather != nullptr;
  const bool fetches_target = Row::kReadsTarget && o.scatter != nullptr;
  // A burst of prefetches would fill the queue of misses while the stores wait.
  const bool by_lines =
      Level > 0 && Row::kBytes == 0 && bytes % 64 == 0 && hn::Lanes(hn::ScalableTag<float>()) <= 16;
  // Copies, which a store to a row cannot change.
  const void* const first_source = o.source[0];
  void* const first_target = o.target[0];
  for (Index k = 0; k < count; ++k) {
    const Index source_at = from[k];
    const Index target_at = to[k];
    const Index source_later = from[k + ahead];
    const Index target_later = to[k + ahead];
    int field = 0;
    do {
      const void* const source = OneField ? first_source : o.source[field];
      void* const target = OneField ? first_target : o.target[field];
      const auto move_part = [&](Index at, Index size) HWY_ATTR __attribute__((always_inline)) {
        if constexpr (Level > 0) {
          if (fetches_source) prefetch_row<Level>(source, source_later + at, size);
          if (fetches_target) prefetch_row<Level>(target, target_later + at, size);
        }
        Row::move(static_cast<char*>(target) + target_at + at,
                  static_cast<const char*>(source) + source_at + at, size);
      };
      if (by_lines) {
        for (Index at = 0; at < bytes; at += 64) move_part(at, 64);
      } else {
        move_part(0, bytes);
      }
    } while (++field < fields);
  }
}

template <class Row, bool OneField>
void move_queued(const Operands& o, const Index* from, const Index* to, Index count, Index ahead,
                 Index level) {
  if (ahead == 0) return move_queued_at<Row, OneField, 0>(o, from, to, count, 0);
  if (level == 1) return move_queued_at<Row, OneField, 1>(o, from, to, count, ahead);
  move_queued_at<Row, OneField, 2>(o, from, to, count, ahead);
}

// Only short rows feel the cost of the loop over fields.
template <class Row>
RowQueue::Mover mover_of(const Shape& shape) {
  if constexpr (Row::kBytes > 8) {
    if (shape.fields == 1) return move_queued<Row, true>;
  }
  return move_queued<Row, false>;
}

using Widest = hn::ScalableTag<float>;
using Narrow = hn::CappedTag<float, 4>;

RowQueue::Mover copier(const Shape& shape) {
  const Index bytes = shape.row_bytes();
  if (bytes == 4) return mover_of<CopyRow<4>>(shape);
  if (bytes == 8) return mover_of<CopyRow<8>>(shape);
  if (bytes == 12) return mover_of<CopyRow<12>>(shape);
  if (bytes == 16) return mover_of<CopyRow<16>>(shape);
  if (bytes == 24) return mover_of<CopyRow<24>>(shape);
  if (bytes == 32) return mover_of<CopyRow<32>>(shape);
  if (bytes < static_cast<Index>(sizeof(float) * hn::Lanes(Widest())))
    return mover_of<CopyVectors<Narrow>>(shape);
  return mover_of<CopyVectors<Widest>>(shape);
}

RowQueue::Mover streamer(const Shape& shape) {
  const Index bytes = shape.row_bytes();
  // Arrays start on a line of 64 bytes, which is too little for the longest vectors of SVE.
  const auto widest = static_cast<Index>(sizeof(float) * hn::Lanes(Widest()));
  if (hn::Lanes(Narrow()) == 4) {
    if (widest <= 64 && bytes % widest == 0) return mover_of<StreamVectors<Widest>>(shape);
    if (bytes % 16 == 0) return mover_of<StreamVectors<Narrow>>(shape);
  }
  return bytes % 8 == 0 ? mover_of<StreamWords<double>>(shape)
                        : mover_of<StreamWords<float>>(shape);
}

template <class T>
RowQueue::Mover updater(Operation operation, const Shape& shape) {
  switch (operation) {
    case Operation::kAdd:
      if (shape.width == 1) return mover_of<UpdateRow<Operation::kAdd, T, 1>>(shape);
      if (shape.width == 3) return mover_of<UpdateRow<Operation::kAdd, T, 3>>(shape);
      return mover_of<UpdateRow<Operation::kAdd, T>>(shape);
    case Operation::kAtomicAdd:
      return mover_of<UpdateRow<Operation::kAtomicAdd, T>>(shape);
    case Operation::kExchange:
      return mover_of<UpdateRow<Operation::kExchange, T>>(shape);
    case Operation::kAssign:
    case Operation::kSum:
      break;
  }
  throw std::logic_error("no row loop has this operation");
}

RowQueue::Mover mover_here(Operation operation, bool streams, const Shape& shape) {
  if (operation == Operation::kAssign) return streams ? streamer(shape) : copier(shape);
  return shape.element_bytes == 8 ? updater<double>(operation, shape)
                                  : updater<float>(operation, shape);
}

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(mover_here);

namespace {

template <Operation Op, bool Streams>
struct Queued {
  static RowQueue::Mover mover(const Operands& o) {
    return HWY_DYNAMIC_DISPATCH(mover_here)(Op, Streams, o.shape);
  }

  static void along_list(const Operands& o, const Span& span, const Share& share) {
    RowQueue queue(mover(o), o, share.prefetch);
    for (Index begin = share.first; begin < share.end; begin += share.step)
      queue.push(span, begin, std::min(share.end, begin + share.chunk));
    queue.finish();
  }

  static void along_repeats(const Operands& o, const Replay& replay, const Share& share) {
    RowQueue queue(mover(o), o, share.prefetch);
    for_each_repeat(o, replay, share, [&](const Span& span) { queue.push(span, 0, span.length); });
    queue.finish();
  }

  static constexpr Loops kLoops = {along_list, along_repeats};
};

}  // namespace

Loops row_loops(const LoopKey& key) {
  const Form& form = kForms[key.form];
  if (key.prefetches && !form.gathers && (!form.scatters || key.streams)) return {};
  if (key.streams) {
    const bool can = kCanStream && form.operation == Operation::kAssign;
    return can ? Queued<Operation::kAssign, true>::kLoops : Loops();
  }
  switch (form.operation) {
    case Operation::kAssign:
      return Queued<Operation::kAssign, false>::kLoops;
    case Operation::kAdd:
      return Queued<Operation::kAdd, false>::kLoops;
    case Operation::kAtomicAdd:
      return Queued<Operation::kAtomicAdd, false>::kLoops;
    case Operation::kExchange:
      return Queued<Operation::kExchange, false>::kLoops;
    case Operation::kSum:
      break;
  }
  throw std::logic_error("no row loop has this operation");
}

}  // namespace spatter
#endif
