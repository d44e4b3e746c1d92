#include "kernels/openmp/loops.hpp"

namespace spatter {
namespace {

#include "kernels/openmp/loops_inl.hpp"

// The paper's loop: `omp simd` over the elements, and whatever the compiler makes of that.
template <Form F, int Vec>
struct Plain : ItemTraits<F, Vec> {
  static constexpr bool kPrefetchesLists = false;
  SPATTER_INLINE static void move(const Operands& o, Index j, const Lookahead& /*ahead*/) {
    loop(o, j, j + Vec);
  }

  SPATTER_INLINE static void move_range(const Operands& o, Index begin,
                                        Index end) requires(Vec == 1) {
    loop(o, begin, end);
  }

  SPATTER_INLINE static void loop(const Operands& o, Index begin, Index end) {
    if constexpr (F.operation == Operation::kAssign || F.operation == Operation::kAdd) {
#pragma omp simd
      for (Index j = begin; j < end; ++j) move_one<F>(o, j);
    } else {
      for (Index j = begin; j < end; ++j) move_one<F>(o, j);
    }
  }
};

}  // namespace

const LoopTable& plain_loops() { return kTable<Plain>; }

}  // namespace spatter
