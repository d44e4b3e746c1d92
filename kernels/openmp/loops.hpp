#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "kernels/form.hpp"
#include "kernels/openmp/streaming.hpp"
#include "patterns/index_list.hpp"
#include "patterns/number.hpp"

// One thread's part of a pass. The parallel region is outside: clang cannot compile one inside a
// function that has a SIMD target of its own.
namespace spatter {

/// A thread's chunks of a static schedule: [first, first + chunk), and again every `step`, below
/// `end`.
struct Share {
  Index first;
  Index chunk;
  Index step;
  Index end;
  Index streams;
};

struct Replay {
  Index length;
  Walk source;
  Walk target;
};

struct Loops {
  /// Moves a share of the elements of one list.
  void (*along_list)(const Operands&, const Share&) = nullptr;
  /// Moves the whole list for a share of the repeats.
  void (*along_repeats)(const Operands&, const Replay&, const Share&) = nullptr;
};

/// A variant's loops by form and vec; null where it has none.
using LoopTable = std::array<std::array<Loops, kVecs.size()>, kForms.size()>;

const LoopTable& plain_loops();
const LoopTable& scalar_loops();
const LoopTable& prefetch_loops();
const LoopTable& stream_loops();
const LoopTable& stream_prefetch_loops();
/// These two are for the SIMD target in use. The second needs an aligned, dense target.
const LoopTable& simd_loops();
const LoopTable& simd_stream_loops();

/// How many elements ahead the prefetching variants look. Lists have Layout::kGuard spare entries.
inline constexpr Index kPrefetchAhead = 64;
/// How far ahead every variant but `plain` prefetches the arrays that it reads in order.
inline constexpr Index kListPrefetchAhead = 320;

/// How far a replay's prefetches lead its accesses: whole cycles of its deltas, that cover
/// `repeats` and a page. Where neighbours share lines, 64 elements alone are too few misses.
inline Index cells_ahead(const Walk& walk, Index repeats) {
  constexpr Index kPage = 512;
  if (walk.shift == 0) return 0;
  return walk.shift *
         std::max(ceil_div(repeats, walk.period), ceil_div(kPage, std::abs(walk.shift)));
}

}  // namespace spatter
