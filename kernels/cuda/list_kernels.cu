#include "kernels/cuda/access.cuh"

// One long list. A block moves a tile of blockDim x Vec elements.
namespace spatter::cuda {

// N elements, `step` apart, with 8-byte accesses.
template <Variant V, class F, int N>
__device__ __forceinline__ void move_singles(const Operands& o, Index first, Index step) {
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
  if constexpr (F::kScatters) {
    store_all<V, F::kOperation>(o.target, to, values);
  } else {
#pragma unroll
    for (int k = 0; k < N; ++k) store<V, true>(o.target + to[k], values[k]);
  }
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
__device__ __forceinline__ void move_pairs(const Operands& o, Index first, Index step) {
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
    store_all<V, F::kOperation>(o.target, to, values);
  } else {
#pragma unroll
    for (int k = 0; k < N; k += 2) {
      store<V, true>(reinterpret_cast<double2*>(o.target + first + k * step),
                     make_double2(values[k], values[k + 1]));
    }
  }
}

template <Variant V, std::size_t Row, int Vec>
__global__ void move_list(const ListArguments arguments) {
  using F = FormAt<Row>;
  constexpr int kAtOnce = Vec < kBatch ? Vec : kBatch;
  const Operands& o = arguments.operands;
  const Index threads = blockDim.x;
  const Index tile = blockIdx.x * threads * Vec;
  if (Vec == 1 || tile + threads * Vec > arguments.length) {
#pragma unroll 1
    for (int k = 0; k < Vec; ++k) {
      const Index j = tile + k * threads + threadIdx.x;
      if (j < arguments.length) move_singles<V, F, 1>(o, j, 0);
    }
  } else if constexpr (Vec > 1) {
#pragma unroll 1
    for (int done = 0; done < Vec; done += kAtOnce) {
      if constexpr (V == Variant::kPlain) {
        move_singles<V, F, kAtOnce>(o, tile + Index{threadIdx.x} * Vec + done, 1);
      } else {
        move_pairs<V, F, kAtOnce>(o, tile + done * threads + 2 * threadIdx.x, threads);
      }
    }
  }
}

template <Variant V, std::size_t Row, int Vec>
struct ListKernels {
  static const void* address() { return reinterpret_cast<const void*>(move_list<V, Row, Vec>); }
};

const void* list_kernel(Variant variant, std::size_t form, std::size_t vec) {
  switch (variant) {
    case Variant::kPlain:
      return look_up<ListKernels, Variant::kPlain>(form, vec);
    case Variant::kCoalesced:
      return look_up<ListKernels, Variant::kCoalesced>(form, vec);
    case Variant::kReadOnly:
      return look_up<ListKernels, Variant::kReadOnly>(form, vec);
    default:
      return look_up<ListKernels, Variant::kStreaming>(form, vec);
  }
}

}  // namespace spatter::cuda
