#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "kernels/moves/form.hpp"
#include "kernels/openmp/streaming.hpp"

// One thread's part of a pass. The parallel region is outside: clang cannot compile one inside a
// function that has a SIMD target of its own.
namespace spatter {

using Index = std::int64_t;

#define SPATTER_INLINE [[gnu::always_inline]] inline

/// The `level` of a loop that prefetches nothing. Tuning::prefetch_level has the others.
inline constexpr Index kNoPrefetch = -1;

/// A thread's chunks of a static schedule: [first, first + chunk), and again every `step`, below
/// `end`. They count the rows of a dense target, or the repeats of a replay.
struct Share {
  Index first;
  Index chunk;
  Index step;
  Index end;
  Index tile;  ///< rows that are moved in one field before the next field's turn
  Index parts;
  Index level;
  Index distance;  ///< of the prefetches, in cache lines; 0 without them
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

/// Where to prefetch: `entries` further down the list, and `source` and `target` bytes further on.
struct Lookahead {
  Index level = kNoPrefetch;
  Index entries = 0;
  Index source = 0;
  Index target = 0;
  Index in_order = 0;  ///< accesses ahead in the arrays that are read in order
};

/// Rows [begin, end) of a dense target, in one field. `arrays.target` is then at row `begin`.
struct Tile {
  Typed<void, void> arrays;
  Index begin;
  Index end;
  Index row_bytes;
  Lookahead ahead;
  char* stage =
      nullptr;  ///< or where rows are collected so that they can be streamed in whole lines
  Index staged_rows = 0;
  Index parts = 1;  ///< as many ranges of whole batches lie end to end, and take turns
};

/// Gives the tile the calling thread's stage.
void add_stage(Tile& tile);

/// The share's prefetch distance, in accesses.
Index accesses_ahead(const Shape& shape, const Share& share);
/// The same for an array that is read in order. The hardware's prefetcher alone does not keep a
/// core's share of memory busy.
inline Index in_order_ahead(const Shape& shape) { return 2559 / shape.row_bytes() + 1; }

using AlongList = void (*)(const Operands&, const Span&, const Share&);
using AlongRepeats = void (*)(const Operands&, const Replay&, const Share&);

/// What a variant has for one job. A tuned one has `move`, which tiles.cpp calls for each tile.
struct Loops {
  void (*move)(const Tile&) = nullptr;
  bool is_staged = false;    ///< `move` wants Tile::stage
  bool takes_parts = false;  ///< `move` knows Tile::parts
  bool replays = true;
  /// Loops that take the place of the tiles, where they are not null.
  AlongList along_list = nullptr;
  AlongRepeats along_repeats = nullptr;

  bool exists() const { return move != nullptr || along_list != nullptr; }
};

/// Moves a share of one list.
void along_list(const Loops& loops, const Operands& o, const Span& span, const Share& share);
/// Moves the whole list for a share of the repeats.
void along_repeats(const Loops& loops, const Operands& o, const Replay& replay, const Share& share);

/// What selects a compiled loop.
struct LoopKey {
  std::size_t form;   ///< in kForms
  std::size_t batch;  ///< in kBatches
  Shape shape;
  bool prefetches;  ///< the arrays that it reaches through indices
  bool streams;     ///< stores are non-temporal
};

/// For rows of one element. simd_loops() is for the SIMD target in use, as is row_loops().
Loops plain_loops(const LoopKey& key);
Loops scalar_loops(const LoopKey& key);
Loops simd_loops(const LoopKey& key);
/// For longer rows.
Loops plain_row_loops(const LoopKey& key);
Loops row_loops(const LoopKey& key);
/// For Count, of any shape.
Loops count_loops(const LoopKey& key);

/// stream_bytes(), with the widest stores that the CPU has.
void stream_lines(char* to, const char* from, Index bytes);

/// Goes through a tile's dense target: at once, or a stage at a time, which it then streams.
class Output {
 public:
  SPATTER_INLINE Output(const Tile& tile, bool scatters)
      : tile_(tile),
        is_staged_(!scatters && tile.stage != nullptr),
        begin_(tile.begin),
        end_(tile.begin) {}

  SPATTER_INLINE bool next() {
    if (is_staged_ && end_ > begin_) {
      stream_lines(
          static_cast<char*>(tile_.arrays.target) + (begin_ - tile_.begin) * tile_.row_bytes,
          tile_.stage, (end_ - begin_) * tile_.row_bytes);
    }
    begin_ = end_;
    end_ = is_staged_ ? std::min(tile_.end, begin_ + tile_.staged_rows) : tile_.end;
    return begin_ < end_;
  }

  /// The rows to write next, and where.
  Index begin() const { return begin_; }
  Index end() const { return end_; }
  char* place() const { return is_staged_ ? tile_.stage : static_cast<char*>(tile_.arrays.target); }

 private:
  const Tile& tile_;
  bool is_staged_;
  Index begin_;
  Index end_;
};

/// Entries that a loop may read past the end of a list, in its guard.
inline constexpr Index kSpareEntries = 128;

/// The most that is prefetched of one row.
inline constexpr Index kMostPrefetchedBytes = 2048;

/// Asks for the line `bytes` after `base`. That may lie outside the array, so the address is formed
/// without pointer arithmetic.
template <int Level>
SPATTER_INLINE void prefetch(const void* base, std::uintptr_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + bytes),
                     0, (4 - Level) % 4);
}

/// Runs the statements with `level` as the constant kLevel, unless it is kNoPrefetch. It is a macro
/// since a function could not inline a lambda that has a SIMD target of its own.
#define SPATTER_AT_LEVEL(level, ...) \
  if ((level) >= 0) {                \
    if ((level) == 2) {              \
      constexpr int kLevel = 2;      \
      __VA_ARGS__                    \
    } else if ((level) > 0) {        \
      constexpr int kLevel = 1;      \
      __VA_ARGS__                    \
    } else {                         \
      constexpr int kLevel = 0;      \
      __VA_ARGS__                    \
    }                                \
  }

template <Form F, class O>
SPATTER_INLINE Index source_at(const O& o, Index j) {
  if constexpr (F.gathers) return o.gather[F.nested ? o.inner[j] : j];
  return j;
}

template <Form F, class O>
SPATTER_INLINE Index target_at(const O& o, Index j) {
  if constexpr (F.scatters) return o.scatter[F.nested ? o.inner[j] : j];
  return j;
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

/// How a replay of `length` indices prefetches. Of a short list it looks whole cycles of the deltas
/// ahead, and at least a page: where neighbours share lines, 64 elements alone are too few misses.
Lookahead replay_lookahead(const Shape& shape, const Replay& replay, const Share& share,
                           bool is_nested);

/// Calls `action(element, entry)` with values of the shape's two types.
template <class Action>
auto with_types(const Shape& shape, const Action& action) {
  const auto with = [&](auto element) {
    return shape.index_bytes == 8 ? action(element, Index{8}) : action(element, std::int32_t{4});
  };
  return shape.element_bytes == 8 ? with(1.0) : with(1.0F);
}

}  // namespace spatter
