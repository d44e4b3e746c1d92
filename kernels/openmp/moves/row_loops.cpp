#include "kernels/openmp/moves/loops.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/moves/row_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {

#include "kernels/openmp/moves/pieces_inl.hpp"

// Each of these moves one row. `kMost` is the most bytes that it may have, or 0 for any number, and
// with `kIsExact` it has just so many.

/// A piece of `Bytes`, or with 0 as many lines as it takes, and a last piece of `Tail` that ends
/// with the row. That may overlap the one before, so it is read first.
template <Operation Op, class T, int Bytes, int Tail>
struct Pieces {
  static constexpr Index kMost = Bytes == 0 ? 0 : Bytes + Tail;
  static constexpr bool kIsExact = Tail == 0 || Bytes == 8;
  static constexpr bool kStreams = false;

  template <int Size>
  SPATTER_INLINE static auto result(const char* to, const char* from) {
    // Recent cores store twice as often from integer registers.
    using Word = std::conditional_t<Size == 8, std::uint64_t, std::uint32_t>;
    auto piece =
        Piece<std::conditional_t<Op == Operation::kAssign && Size <= 8, Word, T>, Size>::at(from);
    if constexpr (Op == Operation::kAdd) piece.add(to);
    return piece;
  }

  SPATTER_INLINE static void move(char* to, const char* from, Index bytes) {
    if constexpr (Tail == 0) {
      result<Bytes>(to, from).put(to);
    } else {
      const Index last = bytes - Tail;
      const auto tail = result<Tail>(to + last, from + last);
      Index at = 0;
      do {
        result<Bytes == 0 ? 64 : Bytes>(to + at, from + at).put(to + at);
      } while (Bytes == 0 && (at += 64) < last);
      tail.put(to + last);
    }
  }
};

/// Words that are each stored by itself: streamed if `Op` assigns, or else atomically.
template <Operation Op, class T, int Bytes>
struct Words {
  static constexpr Index kMost = 0;
  static constexpr bool kIsExact = false;
  static constexpr bool kStreams = Op == Operation::kAssign;

  SPATTER_INLINE static void move(char* to, const char* from, Index bytes) {
    Index at = 0;
    do {
      if constexpr (Op == Operation::kAssign) {
        Piece<T, Bytes>::at(from + at).stream_to(to + at);
      } else {
        store<Op>(*reinterpret_cast<T*>(to + at), *reinterpret_cast<const T*>(from + at));
      }
    } while ((at += Bytes) < bytes);
  }
};

struct StreamedBytes {
  static constexpr Index kMost = 0;
  static constexpr bool kIsExact = false;
  static constexpr bool kStreams = true;
  SPATTER_INLINE static void move(char* to, const char* from, Index bytes) {
    stream_bytes(to, from, bytes);
  }
};

// Arrays start on a line, so a row whose size is a power of two lies in no more lines than it must.
// The hardware's prefetcher finds the rest of a very long row.
template <int Level, class Row>
SPATTER_INLINE void prefetch_row(const void* array, std::uintptr_t row, Index bytes) {
  const Index most = Row::kMost > 0 ? bytes : std::min(bytes, kMostPrefetchedBytes);
  prefetch<Level>(array, row);
  if constexpr (Row::kMost > 64) prefetch<Level>(array, row + 64);
  for (Index at = 64; Row::kMost == 0 && at < most; at += 64) prefetch<Level>(array, row + at);
  const bool is_aligned = Row::kMost == 0 ? most % 64 == 0 : Row::kIsExact && Row::kMost != 12;
  if (!is_aligned) prefetch<Level>(array, row + most - 1);
}

// Rows [j, j + N). A long burst of prefetches would stall the core, so they go between the moves.
template <Form F, class Row, int N, class O>
SPATTER_INLINE void move_group(const O& o, char* dense, Index j, Index bytes,
                               const Lookahead& ahead) {
  const std::uintptr_t size = bytes;  // spare entries hold anything, so products with them may wrap
  const bool is_nested = N == 1 && F.gathers != F.scatters && o.inner != nullptr;
  const Index next = j + ahead.in_order;
  if constexpr (F.gathers) prefetch<1>(is_nested ? o.inner : o.gather, next * sizeof *o.gather);
  if constexpr (F.scatters) prefetch<1>(is_nested ? o.inner : o.scatter, next * sizeof *o.scatter);
  if constexpr (!F.gathers) {
    const Index most = Row::kMost > 0 ? N * Row::kMost : std::min(bytes, kMostPrefetchedBytes);
#pragma GCC unroll 4
    for (Index at = 0; at < most; at += 64) prefetch<1>(o.source, next * size + at);
  }
  SPATTER_AT_LEVEL(ahead.level, {
    const Index later = is_nested ? o.inner[j + ahead.entries] : j + ahead.entries;
    _Pragma("GCC unroll 4") for (int k = 0; k < N; ++k) {
      if constexpr (F.gathers)
        prefetch_row<kLevel, Row>(o.source, ahead.source + size * o.gather[later + k], bytes);
      if constexpr (F.scatters && !Row::kStreams)
        prefetch_row<kLevel, Row>(o.target, ahead.target + size * o.scatter[later + k], bytes);
    }
  })
  const Index now = is_nested ? o.inner[j] : j;
#pragma GCC unroll 4
  for (int k = 0; k < N; ++k) {
    Row::move(F.scatters ? o.target + bytes * o.scatter[now + k] : dense + k * bytes,
              o.source + bytes * (F.gathers ? o.gather[now + k] : j + k), bytes);
  }
}

template <Form F, class Entry, class Row>
void move_rows(const Tile& tile) {
  const auto o = tile.arrays.as<char, Entry>();
  const Lookahead& ahead = tile.ahead;
  const Index bytes = Row::kIsExact ? Row::kMost : tile.row_bytes;
  // Short rows share the loop's branches. Few x86 CPUs run the baseline's loops for longer ones.
  constexpr bool kIsRare = HWY_ARCH_X86 && HWY_MAX_BYTES <= 16 && Row::kMost > 32;
  constexpr int kGroup = Row::kMost == 0 || kIsRare ? 1 : Row::kMost <= 64 ? 4 : 2;
  for (Output output(tile, F.scatters); output.next();) {
    char* dense = output.place();
    Index j = output.begin();
    const Index end = output.end();
    if constexpr (kGroup > 1) {
      for (; o.inner == nullptr && j + kGroup <= end; j += kGroup, dense += kGroup * bytes)
        move_group<F, Row, kGroup>(o, dense, j, bytes, ahead);
    }
    for (; j < end; ++j, dense += bytes) move_group<F, Row, 1>(o, dense, j, bytes, ahead);
  }
}

template <Form F, class Entry, class Row, int Bytes>
constexpr auto loop_of() {
  decltype(Loops::move) loop = nullptr;
  if constexpr (kIsCompiledHere<Bytes>) loop = move_rows<F, Entry, Row>;
  return loop;
}

template <Form F, class T, class Entry>
Loops loops_for(const LoopKey& key) {
  constexpr Operation kOp = F.operation;
  const Index bytes = key.shape.row_bytes();
  if (key.prefetches && !F.gathers && (!F.scatters || key.streams)) return {};
  if (key.streams && !(kCanStream && kOp == Operation::kAssign)) return {};
  Loops loops;
  loops.is_staged = key.streams && !F.scatters && bytes % 64 != 0 && bytes < 256;
  if constexpr (kOp == Operation::kAtomicAdd || kOp == Operation::kExchange) {
    loops.move = loop_of<F, Entry, Words<kOp, T, sizeof(T)>, sizeof(T)>();
  } else {
    loops.move = with_piece<8>(bytes, [&](auto size) {
      constexpr int kHalf = std::max<int>(size / 2, sizeof(T));
      if (bytes == size) return loop_of<F, Entry, Pieces<kOp, T, size, 0>, size>();
      if constexpr (size > 8) {
        if ((bytes - 1) % size >= kHalf)
          return loop_of<F, Entry, Pieces<kOp, T, size, size>, size>();
      }
      return loop_of<F, Entry, Pieces<kOp, T, size, kHalf>, size>();
    });
    if (bytes >= 128) loops.move = loop_of<F, Entry, Pieces<kOp, T, 0, 64>, 64>();
  }
  if constexpr (kOp == Operation::kAssign) {
    if (!key.streams || loops.is_staged) return loops;
    loops.move =
        with_piece < F.scatters ? 16 : 64 > (bytes & -bytes, [&](auto size) {
                                         return loop_of<F, Entry, Words<kOp, T, size>, size>();
                                       });
    if (bytes % (F.scatters ? 16 : 64) != 0) loops.move = loop_of<F, Entry, StreamedBytes, 16>();
  }
  return loops;
}

// A row that is only moved is opaque, so floats serve for doubles too. move_rows() finds out itself
// whether its list is nested.
template <class T, class Entry, std::size_t... Row>
Loops look_up(const LoopKey& key, std::index_sequence<Row...> /*forms*/) {
  constexpr std::array kTable = {
      loops_for<Form{kForms[Row].gathers, kForms[Row].scatters, false, kForms[Row].operation},
                std::conditional_t<kForms[Row].operation == Operation::kAssign, float, T>,
                Entry>...};
  return kTable[key.form](key);
}

[[gnu::noinline]] void stream_the_rest(char* to, const char* from, Index bytes) {
  stream_bytes(to, from, bytes);
}

void stream_lines_here(char* to, const char* from, Index bytes) {
  if (reinterpret_cast<std::uintptr_t>(to) % 64 != 0) return stream_the_rest(to, from, bytes);
  for (; bytes >= 64; bytes -= 64, to += 64, from += 64) Piece<float, 64>::at(from).stream_to(to);
  if (bytes > 0) stream_the_rest(to, from, bytes);
}

Loops row_loops_here(const LoopKey& key) {
  return with_types(key.shape, [&](auto element, auto entry) {
    return look_up<decltype(element), decltype(entry)>(key,
                                                       std::make_index_sequence<kForms.size()>());
  });
}

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(row_loops_here);
HWY_EXPORT(stream_lines_here);

void stream_lines(char* to, const char* from, Index bytes) {
  HWY_DYNAMIC_DISPATCH(stream_lines_here)(to, from, bytes);
}

Loops row_loops(const LoopKey& key) {
  const Loops wide = HWY_DYNAMIC_DISPATCH(row_loops_here)(key);
  return wide.exists() ? wide : HWY_STATIC_DISPATCH(row_loops_here)(key);
}

}  // namespace spatter
#endif
