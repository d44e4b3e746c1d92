#include "kernels/cuda/moves/access.cuh"

// A short list of single doubles, replayed. A thread keeps one index in a register, and moves a
// batch of repeats at a time.
namespace spatter::cuda {

using Doubles = Typed<double, Index>;

template <Variant V, class F, int N>
__device__ __forceinline__ void move_repeats(const Doubles& o, Cursor& source, Cursor& target) {
  double values[N];
#pragma unroll
  for (int k = 0; k < N; ++k) values[k] = load<V, F::kGathers>(o.source + source.next());
  if constexpr (F::kOperation == Operation::kAdd) {
    Index to[N];
#pragma unroll
    for (int k = 0; k < N; ++k) to[k] = target.next();
    store_all<V, F::kOperation, false>(o.target, to, values);
  } else if (have_all_arrived<V>(values)) {
#pragma unroll
    for (int k = 0; k < N; ++k)
      store<V, F::kScatters, F::kOperation>(o.target + target.next(), values[k]);
  }
  asm volatile("" ::: "memory");  // or every repeat but the last might be deleted
}

template <Variant V, std::size_t Row, int Batch>
__global__ void move_replay(const ReplayArguments arguments) {
  using F = FormAt<Row>;
  const Doubles o = arguments.operands.as<double, Index>();
  const Dealing& repeats = arguments.repeats;
  const Index worker = thread_in_grid() / arguments.length;
  const Index j = thread_in_grid() - worker * arguments.length;
  if (worker >= repeats.workers) return;

  const Index own_copy =
      F::kScatters ? 0 : worker / repeats.slots * repeats.slots * arguments.length;
  Cursor source(repeats.source, F::kGathers, worker,
                position<V, F::kGathers, F::kNested, false>(o.gather, o.inner, j));
  Cursor target(repeats.target, F::kScatters, worker,
                own_copy + position<V, F::kScatters, F::kNested, false>(o.scatter, o.inner, j));

  Index repeat = worker;
#pragma unroll 1
  for (; repeat + (Batch - 1) * repeats.workers < repeats.count; repeat += Batch * repeats.workers)
    move_repeats<V, F, Batch>(o, source, target);
  if constexpr (Batch > 1) {
#pragma unroll 1
    for (; repeat < repeats.count; repeat += repeats.workers)
      move_repeats<V, F, 1>(o, source, target);
  }
}

template <Variant V, std::size_t Row, int Wanted>
struct ReplayKernels {
  static Entry entry() {
    constexpr Form kForm = kForms[Row];
    constexpr bool kIsInDecks = is_plain_move(kForm) && (kForm.gathers || kForm.scatters);
    constexpr int kBatch = kIsInDecks ? Wanted : Wanted < 4 ? 1 : 4;
    // Loads that bypass the L1 could be merged across repeats, as the compiler sees them.
    if constexpr (kForm.counts || V == Variant::kBypass) {
      return {};
    } else {
      constexpr Variant kVariant = V == Variant::kPlain ? Variant::kCoalesced : V;
      return reinterpret_cast<const void*>(move_replay<kVariant, Row, kBatch>);
    }
  }
};

Entry replay_kernel(Variant variant, std::size_t form, std::size_t batch) {
  return look_up<ReplayKernels>(variant, form, batch);
}

}  // namespace spatter::cuda
