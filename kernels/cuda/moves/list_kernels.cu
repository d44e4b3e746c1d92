#include "kernels/cuda/moves/access.cuh"

// One long list of single doubles.
namespace spatter::cuda {

// N elements, `step` apart, with 8-byte accesses.
template <Variant V, class F, int N>
__device__ __forceinline__ void move_singles(const Doubles& o, Index first, Index step) {
  Index from[N];
  Index to[N];
  double values[N];
#pragma unroll
  for (int k = 0; k < N; ++k) {
    from[k] = position<V, F::kGathers, F::kNested, true>(o.gather, o.inner, first + k * step);
    to[k] = position<V, F::kScatters, F::kNested, true>(o.scatter, o.inner, first + k * step);
  }
#pragma unroll
  for (int k = 0; k < N; ++k) values[k] = load<V, !F::kGathers>(o.source + from[k]);
  store_all<V, F::kOperation, !F::kScatters>(o.target, to, values);
}

template <Variant V, bool Nested, int N>
__device__ __forceinline__ void load_pairs(const std::int64_t* list, const std::int64_t* inner,
                                           Index first, Index step, Index (&indices)[N]) {
#pragma unroll
  for (int k = 0; k < N; k += 2) {
    const longlong2 pair = load<V, true>(
        reinterpret_cast<const longlong2*>((Nested ? inner : list) + first + k * step));
    indices[k] = pair.x;
    indices[k + 1] = pair.y;
  }
  if constexpr (Nested) {
#pragma unroll
    for (int k = 0; k < N; ++k)
      indices[k] = load<V, false>(reinterpret_cast<const Index*>(list) + indices[k]);
  }
}

// N / 2 pairs of neighbours, 2 x `step` apart, with 16-byte accesses to lists and dense arrays.
template <Variant V, class F, int N>
__device__ __forceinline__ void move_pairs(const Doubles& o, Index first, Index step) {
  [[maybe_unused]] Index from[N];
  [[maybe_unused]] Index to[N];
  double values[N];
  if constexpr (F::kGathers) load_pairs<V, F::kNested>(o.gather, o.inner, first, step, from);
  if constexpr (F::kScatters) load_pairs<V, F::kNested>(o.scatter, o.inner, first, step, to);
#pragma unroll
  for (int k = 0; k < N; k += 2) {
    if constexpr (F::kGathers) {
      values[k] = load<V, false>(o.source + from[k]);
      values[k + 1] = load<V, false>(o.source + from[k + 1]);
    } else {
      const double2 pair =
          load<V, true>(reinterpret_cast<const double2*>(o.source + first + k * step));
      values[k] = pair.x;
      values[k + 1] = pair.y;
    }
  }
  if constexpr (F::kScatters) {
    store_all<V, F::kOperation, false>(o.target, to, values);
  } else if (have_all_arrived<V>(values)) {
#pragma unroll
    for (int k = 0; k < N; k += 2) {
      store<V, true>(reinterpret_cast<double2*>(o.target + first + k * step),
                     make_double2(values[k], values[k + 1]));
    }
  }
}

template <Variant V, std::size_t Row, int Batch>
__global__ void move_list(const ListArguments arguments) {
  using F = FormAt<Row>;
  const Doubles& o = arguments.operands;
  const int vec = arguments.vec;
  const Index threads = blockDim.x;
  const Index tile = blockIdx.x * threads * vec;
  if (Batch == 1 || tile + threads * vec > arguments.length) {
    const Index first = tile + (V == Variant::kPlain ? Index{threadIdx.x} * vec : threadIdx.x);
#pragma unroll 1
    for (int k = 0; k < vec; ++k) {
      const Index j = first + (V == Variant::kPlain ? k : k * threads);
      if (j < arguments.length) move_singles<V, F, 1>(o, j, 0);
    }
  } else if constexpr (Batch > 1) {
#pragma unroll 1
    for (int done = 0; done < vec; done += Batch) {
      if constexpr (V == Variant::kPlain) {
        move_singles<V, F, Batch>(o, tile + Index{threadIdx.x} * vec + done, 1);
      } else {
        move_pairs<V, F, Batch>(o, tile + done * threads + 2 * threadIdx.x, threads);
      }
    }
  }
}

template <Variant V, std::size_t Row, int Wanted>
struct ListKernels {
  static Entry entry() {
    constexpr Form kForm = kForms[Row];
    constexpr int kBatch = is_plain_move(kForm) ? Wanted : Wanted < 4 ? 1 : 4;
    if constexpr (kForm.operation == Operation::kSum ||
                  (V == Variant::kBypass && !(kForm.gathers && is_plain_move(kForm)))) {
      return {};
    } else {
      return reinterpret_cast<const void*>(move_list<V, Row, kBatch>);
    }
  }
};

Entry list_kernel(Variant variant, std::size_t form, std::size_t batch) {
  return look_up<ListKernels>(variant, form, batch);
}

}  // namespace spatter::cuda
