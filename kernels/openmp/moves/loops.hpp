#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "kernels/moves/form.hpp"
#include "kernels/openmp/streaming.hpp"

// One thread's part of a pass. The parallel region is outside: clang cannot compile one inside a
// function that has a SIMD target of its own.
namespace spatter {

using Index = std::int64_t;

#define SPATTER_INLINE [[gnu::always_inline]] inline

struct Prefetch {
  Index level = 1;     ///< the cache to fill
  Index distance = 0;  ///< 0: none
};

/// A thread's chunks of a static schedule: [first, first + chunk), and again every `step`, below
/// `end`. They count the rows of a dense target, or the repeats of a replay.
struct Share {
  Index first;
  Index chunk;
  Index step;
  Index end;
  Index parts;
  Prefetch prefetch;
};

/// One repeat of a list, and the rows at which it starts.
struct Span {
  Index length;
  Index source;
  Index target;
};

struct Replay {
  Index length;
  Walk source;
  Walk target;
  Index own_target;  ///< the row at which this thread's dense target starts
};

using AlongList = void (*)(const Operands&, const Span&, const Share&);
using AlongRepeats = void (*)(const Operands&, const Replay&, const Share&);

/// Either is null where a variant has no such loop.
struct Loops {
  AlongList along_list = nullptr;        ///< moves a share of one list
  AlongRepeats along_repeats = nullptr;  ///< moves the whole list for a share of the repeats
};

/// What selects a compiled loop.
struct LoopKey {
  std::size_t form;   ///< in kForms
  std::size_t batch;  ///< in kBatches
  Shape shape;
  bool prefetches;  ///< the arrays that it reaches through indices
  bool streams;     ///< stores are non-temporal
};

/// For single elements. simd_loops() is for the SIMD target in use, as are the last two below.
Loops plain_loops(const LoopKey& key);
Loops scalar_loops(const LoopKey& key);
Loops simd_loops(const LoopKey& key);
/// For rows, fields and bags.
Loops plain_row_loops(const LoopKey& key);
Loops row_loops(const LoopKey& key);
Loops sum_loops(const LoopKey& key);
/// A quicker loop than row_loops() has, for some short rows with prefetches; else null.
AlongList short_row_loop(const LoopKey& key);

/// Entries that a loop may read past the end of a list, in its guard.
inline constexpr Index kSpareEntries = 128;
/// The farthest that a loop can be asked to prefetch.
inline constexpr Index kLargestDistance = 512;

// The element may lie outside the array, so its address is formed without pointer arithmetic.
template <int Level, class T>
SPATTER_INLINE void prefetch(const T* base, Index index, Index further = 0) {
  const auto address = reinterpret_cast<std::uintptr_t>(base) +
                       sizeof(T) * static_cast<std::uintptr_t>(further) +
                       sizeof(T) * static_cast<std::uintptr_t>(index);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 4 - Level);
}

// Without this a compiler may delete every repeat but the last, and the check could not tell.
SPATTER_INLINE void keep_repeat() { asm volatile("" ::: "memory"); }

template <Operation Op, bool Streams = false, class T>
SPATTER_INLINE void store(T& cell, T value) {
  if constexpr (Streams) {
    static_assert(Op == Operation::kAssign);
    stream(&cell, value);
  } else if constexpr (Op == Operation::kAssign) {
    cell = value;
  } else if constexpr (Op == Operation::kAdd) {
    cell += value;
  } else if constexpr (Op == Operation::kAtomicAdd) {
    std::atomic_ref(cell).fetch_add(value, std::memory_order_relaxed);
  } else if constexpr (Op == Operation::kExchange) {
    std::atomic_ref(cell).exchange(value, std::memory_order_relaxed);
  } else {
    static_assert(kIsHandled<Op>);
  }
}

/// The start of one repeat after another, with no division.
template <bool Indexed>
class Cursor {
 public:
  SPATTER_INLINE Cursor(const Walk& walk, Index repeat)
      : table_(walk.table),
        period_(walk.period),
        shift_(walk.shift),
        phase_(period_ == 1 ? 0 : repeat % period_),
        origin_(Indexed ? walk.first + (period_ == 1 ? repeat : repeat / period_) * shift_
                        : phase_ * shift_) {}

  /// `Steady`: the period is known to be 1.
  template <bool Steady = false>
  SPATTER_INLINE Index next() {
    if constexpr (Steady) return Indexed ? std::exchange(origin_, origin_ + shift_) : 0;
    const Index start = origin_ + (Indexed && period_ > 1 ? table_[phase_] : 0);
    const bool wraps = ++phase_ == period_;
    if (wraps) phase_ = 0;
    if (Indexed ? wraps : !wraps) origin_ += shift_;
    if (!Indexed && wraps) origin_ = 0;
    return start;
  }

 private:
  const Index* table_;
  Index period_;
  Index shift_;
  Index phase_;
  Index origin_;
};

/// Calls `move(span)` for each of a thread's repeats. For loops that do much in each.
template <class Move>
void for_each_repeat(const Operands& o, const Replay& replay, const Share& share,
                     const Move& move) {
  for (Index first = share.first; first < share.end; first += share.step) {
    Cursor<true> gathered(replay.source, first);
    Cursor<true> scattered(replay.target, first);
    Cursor<false> read(replay.source, first);
    Cursor<false> written(replay.target, first);
    for (Index left = std::min(share.chunk, share.end - first); left > 0; --left) {
      move(Span{replay.length, o.gather != nullptr ? gathered.next() : read.next(),
                o.scatter != nullptr ? scattered.next() : replay.own_target + written.next()});
      keep_repeat();
    }
  }
}

/// Replays by calling `along_list` for the whole of each repeat.
void repeat_by_repeat(AlongList along_list, const Operands& o, const Replay& replay,
                      const Share& share);

template <AlongList Loop>
void repeats_of(const Operands& o, const Replay& replay, const Share& share) {
  repeat_by_repeat(Loop, o, replay, share);
}

/// Calls `action(element, entry)` with values of the shape's two types.
template <class Action>
Loops with_types(const Shape& shape, const Action& action) {
  const auto with = [&](auto element) {
    return shape.index_bytes == 8 ? action(element, Index{8}) : action(element, std::int32_t{4});
  };
  return shape.element_bytes == 8 ? with(1.0) : with(1.0F);
}

}  // namespace spatter
