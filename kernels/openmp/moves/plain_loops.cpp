#include "kernels/openmp/moves/loops.hpp"

namespace spatter {
namespace {

#include "kernels/openmp/moves/elements_inl.hpp"

// The paper's loop: `omp simd` over the elements, and whatever the compiler makes of that.
template <Form F, class T, class Entry, int Batch>
struct Plain : ItemTraits<F, T, Entry, Batch> {
  using Arrays = Typed<T, Entry>;
  static constexpr bool kIsTiled = false;

  static void along_list(const Operands& operands, const Span& span, const Share& share) {
    Arrays o = Arrays::of(operands);
    o.source += span.source;
    o.target += span.target;
    const Share own = share;
    for (Index begin = own.first; begin < own.end; begin += own.step)
      spatter::move_range<Plain>(o, begin, std::min(own.end, begin + own.chunk), {});
  }

  SPATTER_INLINE static void move(const Arrays& o, Index j, const Lookahead& /*ahead*/) {
    loop(o, j, j + Batch);
  }

  SPATTER_INLINE static void move_range(const Arrays& o, Index begin,
                                        Index end) requires(Batch == 1) {
    loop(o, begin, end);
  }

  // Adds may meet in a cell, so they stay in order.
  SPATTER_INLINE static void loop(const Arrays& o, Index begin, Index end) {
    if constexpr (F.operation == Operation::kAssign) {
#pragma omp simd
      for (Index j = begin; j < end; ++j) move_one<F>(o, j);
    } else {
      for (Index j = begin; j < end; ++j) move_one<F>(o, j);
    }
  }
};

}  // namespace

Loops plain_loops(const LoopKey& key) { return look_up<Plain>(key); }

}  // namespace spatter
