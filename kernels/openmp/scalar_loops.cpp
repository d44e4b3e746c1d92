#include <cstring>

#include "kernels/openmp/loops.hpp"

namespace spatter {
namespace {

#include "kernels/openmp/loops_inl.hpp"

// Scalar loads, unrolled. Neighbours in a dense target are stored as a pair.
template <Form F, int Vec, bool Streams, bool Prefetches>
struct Scalar : ItemTraits<F, Vec> {
  static constexpr bool kStreams = Streams;
  static constexpr bool kReplays =
      !Streams || F.scatters;  // a replay's dense side may be unaligned
  static constexpr bool kHoldsList = true;
  static constexpr bool kFetchesTarget = F.scatters && !Streams;
  static constexpr bool kExists = (!Streams || (kCanStream && F.operation == Operation::kAssign)) &&
                                  (!Prefetches || (!F.nested && (F.gathers || kFetchesTarget)));
  static constexpr int kUnrolled = std::min(Vec, 16);

  SPATTER_INLINE static void move(const Operands& o, Index j, const Lookahead& ahead) {
#pragma GCC unroll 1
    for (int done = 0; done < Vec; done += kUnrolled) move_unrolled(o, j + done, ahead);
  }

  SPATTER_INLINE static void move_unrolled(const Operands& o, Index j, const Lookahead& ahead) {
    if constexpr (Prefetches) {
#pragma GCC unroll 16
      for (int k = 0; k < kUnrolled; ++k) {
        if constexpr (F.gathers)
          prefetch<0>(o.source, o.gather[j + k + ahead.entries], ahead.source);
        if constexpr (kFetchesTarget)
          prefetch<1>(o.target, o.scatter[j + k + ahead.entries], ahead.target);
      }
    }
    if constexpr (Vec > 1 && !F.scatters) {
#pragma GCC unroll 8
      for (int k = 0; k < kUnrolled; k += 2) {
        const Pair pair = {o.source[source_at<F>(o, j + k)], o.source[source_at<F>(o, j + k + 1)]};
        if constexpr (Streams) {
          stream(o.target + j + k, pair);
        } else {
          std::memcpy(o.target + j + k, &pair, sizeof pair);
        }
      }
    } else if constexpr (F.operation == Operation::kAssign && !Streams) {
      // Through integer registers, from which recent cores store twice as often.
#pragma GCC unroll 16
      for (int k = 0; k < kUnrolled; ++k)
        std::memcpy(o.target + target_at<F>(o, j + k), o.source + source_at<F>(o, j + k),
                    sizeof(double));
    } else {
#pragma GCC unroll 16
      for (int k = 0; k < kUnrolled; ++k) move_one<F, Streams>(o, j + k);
    }
  }
};

template <Form F, int Vec>
using Cached = Scalar<F, Vec, false, false>;
template <Form F, int Vec>
using Prefetching = Scalar<F, Vec, false, true>;
template <Form F, int Vec>
using Streaming = Scalar<F, Vec, true, false>;
template <Form F, int Vec>
using StreamingPrefetching = Scalar<F, Vec, true, true>;

}  // namespace

const LoopTable& scalar_loops() { return kTable<Cached>; }
const LoopTable& prefetch_loops() { return kTable<Prefetching>; }
const LoopTable& stream_loops() { return kTable<Streaming>; }
const LoopTable& stream_prefetch_loops() { return kTable<StreamingPrefetching>; }

}  // namespace spatter
