#include "kernels/cuda/access.cuh"

// A short list, replayed. A thread keeps one index in a register, and moves Vec repeats at a time.
// It divides when it starts, and never for an element.
namespace spatter::cuda {

// The positions of one element in one worker's repeats.
template <bool Indexed>
class Cursor {
 public:
  __device__ Cursor(const Stepping& stepping, Index worker, Index offset) : stepping_(stepping) {
    const Walk& walk = stepping.walk;
    const Index cycles = walk.period == 1 ? worker : worker / walk.period;
    phase_ = worker - cycles * walk.period;
    origin_ = walk.first + offset + (Indexed ? cycles : phase_) * walk.shift;
  }

  // A dense side's walk has a phase for each slot, and `shift` is the length of a slot.
  __device__ Index next() {
    const Walk& walk = stepping_.walk;
    Index here = origin_;
    origin_ += stepping_.origin_step;
    if (walk.period > 1) {
      if constexpr (Indexed) here += __ldg(reinterpret_cast<const Index*>(walk.table) + phase_);
      phase_ += stepping_.phase_step;
      if (phase_ >= walk.period) {
        phase_ -= walk.period;
        origin_ += Indexed ? walk.shift : -walk.period * walk.shift;
      }
    }
    return here;
  }

 private:
  const Stepping& stepping_;
  Index phase_;
  Index origin_;
};

template <Variant V, class F, int N>
__device__ __forceinline__ void move_repeats(const Operands& o, Cursor<F::kGathers>& source,
                                             Cursor<F::kScatters>& target) {
  double values[N];
#pragma unroll
  for (int k = 0; k < N; ++k) values[k] = load<V, F::kGathers>(o.source + source.next());
  if constexpr (F::kOperation == Operation::kAdd) {
    Index to[N];
#pragma unroll
    for (int k = 0; k < N; ++k) to[k] = target.next();
    store_all<V, F::kOperation>(o.target, to, values);
  } else {
#pragma unroll
    for (int k = 0; k < N; ++k)
      store<V, F::kScatters, F::kOperation>(o.target + target.next(), values[k]);
  }
  asm volatile("" ::: "memory");  // or every repeat but the last might be deleted
}

template <Variant V, std::size_t Row, int Vec>
__global__ void move_replay(const ReplayArguments arguments) {
  using F = FormAt<Row>;
  constexpr int kAtOnce = Vec < kBatch ? Vec : kBatch;
  const Operands& o = arguments.operands;
  const Index worker = thread_in_grid() / arguments.length;
  const Index j = thread_in_grid() - worker * arguments.length;
  if (worker >= arguments.workers) return;

  const Index own_copy =
      F::kScatters ? 0 : worker / arguments.slots * arguments.slots * arguments.length;
  Cursor<F::kGathers> source(arguments.source, worker,
                             position<V, F::kGathers, F::kNested, false>(o.gather, o.inner, j));
  Cursor<F::kScatters> target(
      arguments.target, worker,
      own_copy + position<V, F::kScatters, F::kNested, false>(o.scatter, o.inner, j));

  Index repeat = worker;
#pragma unroll 1
  for (; repeat + (Vec - 1) * arguments.workers < arguments.count;
       repeat += Vec * arguments.workers) {
#pragma unroll 1
    for (int done = 0; done < Vec; done += kAtOnce) move_repeats<V, F, kAtOnce>(o, source, target);
  }
  if constexpr (Vec > 1) {
#pragma unroll 1
    for (; repeat < arguments.count; repeat += arguments.workers)
      move_repeats<V, F, 1>(o, source, target);
  }
}

template <Variant V, std::size_t Row, int Vec>
struct ReplayKernels {
  static const void* address() { return reinterpret_cast<const void*>(move_replay<V, Row, Vec>); }
};

const void* replay_kernel(Variant variant, std::size_t form, std::size_t vec) {
  switch (variant) {
    case Variant::kReadOnly:
      return look_up<ReplayKernels, Variant::kReadOnly>(form, vec);
    case Variant::kStreaming:
      return look_up<ReplayKernels, Variant::kStreaming>(form, vec);
    default:
      return look_up<ReplayKernels, Variant::kCoalesced>(form, vec);
  }
}

}  // namespace spatter::cuda
