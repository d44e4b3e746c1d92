#include "kernels/cuda/moves/access.cuh"

// One long list of single elements.
namespace spatter::cuda {

// N elements, `step` apart, each by an access of its own.
template <Variant V, class F, int N, class T, class Listed>
__device__ __forceinline__ void move_singles(const Typed<T, Listed>& o, Index first, Index step) {
  Index from[N];
  Index to[N];
  T values[N];
#pragma unroll
  for (int k = 0; k < N; ++k) {
    from[k] = position<V, F::kGathers, F::kNested, true>(o.gather, o.inner, first + k * step);
    to[k] = position<V, F::kScatters, F::kNested, true>(o.scatter, o.inner, first + k * step);
  }
#pragma unroll
  for (int k = 0; k < N; ++k) values[k] = load<V, !F::kGathers>(o.source + from[k]);
  store_all<V, F::kOperation, !F::kScatters>(o.target, to, values);
}

/// The built-in type of `Lanes` neighbours, which has the size and the bits of that many T.
template <class T, int Lanes>
using Pack = std::conditional_t<sizeof(T) == 8,
                                std::conditional_t<std::is_integral_v<T>, longlong2, double2>,
                                std::conditional_t<Lanes == 2, int2, int4>>;

// Packs of neighbours, `Lanes` x `step` apart.
template <Variant V, int Lanes, class T, int N>
__device__ __forceinline__ void load_packs(const T* first, Index step, T (&values)[N]) {
#pragma unroll
  for (int k = 0; k < N; k += Lanes) {
    const auto pack = load<V, true>(reinterpret_cast<const Pack<T, Lanes>*>(first + k * step));
    memcpy(values + k, &pack, sizeof pack);
  }
}

template <Variant V, bool Nested, int Lanes, class Listed, int N>
__device__ __forceinline__ void load_indices(const Listed* list, const Listed* inner, Index first,
                                             Index step, Listed (&indices)[N]) {
  load_packs<V, Lanes>((Nested ? inner : list) + first, step, indices);
  if constexpr (Nested) {
#pragma unroll
    for (int k = 0; k < N; ++k) indices[k] = load<V, false>(list + indices[k]);
  }
}

// N elements, with one access to a list or a dense array for `Lanes` neighbours.
template <Variant V, class F, int N, int Lanes, class T, class Listed>
__device__ __forceinline__ void move_packs(const Typed<T, Listed>& o, Index first, Index step) {
  [[maybe_unused]] Listed from[N];
  [[maybe_unused]] Listed to[N];
  T values[N];
  if constexpr (F::kGathers) {
    load_indices<V, F::kNested, Lanes>(o.gather, o.inner, first, step, from);
  } else {
    load_packs<V, Lanes>(o.source + first, step, values);
  }
  if constexpr (F::kScatters)
    load_indices<V, F::kNested, Lanes>(o.scatter, o.inner, first, step, to);
  if constexpr (F::kGathers) {
#pragma unroll
    for (int k = 0; k < N; ++k) values[k] = load<V, false>(o.source + from[k]);
  }
  if constexpr (F::kScatters) {
    store_all<V, F::kOperation, false>(o.target, to, values);
  } else if (have_all_arrived<V>(values)) {
#pragma unroll
    for (int k = 0; k < N; k += Lanes) {
      Pack<T, Lanes> pack;
      memcpy(&pack, values + k, sizeof pack);
      store<V, true>(reinterpret_cast<Pack<T, Lanes>*>(o.target + first + k * step), pack);
    }
  }
}

// To save registers ptxas would wait for a scatter's first indices before its last loads. Bounds
// let it have 64, and 0 sets none.
template <std::size_t Row, int Batch, class Listed>
inline constexpr bool kNeedsBounds = Batch == 8 && sizeof(Listed) == 8 && FormAt<Row>::kScatters &&
                                     !FormAt<Row>::kGathers;

template <Variant V, std::size_t Row, int Batch, class T, class Listed>
__global__ __launch_bounds__(
    1024 * kNeedsBounds<Row, Batch, Listed>,
    kNeedsBounds<Row, Batch, Listed>) void move_list(const ListArguments arguments) {
  using F = FormAt<Row>;
  constexpr int kLanes = sizeof(T) + sizeof(Listed) == 8 ? 4 : 2;
  const auto o = arguments.operands.as<T, Listed>();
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
        move_packs<V, F, Batch, kLanes>(o, tile + done * threads + kLanes * threadIdx.x, threads);
      }
    }
  }
}

template <class T, class Listed>
struct ListKernels {
  static constexpr bool kIsSpatters = sizeof(T) == 8 && sizeof(Listed) == 8;

  template <Variant V, std::size_t Row, int Wanted>
  struct Of {
    static Entry entry() {
      constexpr Form kForm = kForms[Row];
      constexpr int kBatch = is_plain_move(kForm) && (kIsSpatters || Wanted >= 4) ? Wanted
                             : Wanted < 4                                         ? 1
                                                                                  : 4;
      if constexpr (kForm.counts || (sizeof(Listed) == 4 && !kForm.gathers && !kForm.scatters) ||
                    (V == Variant::kBypass && !(kForm.gathers && is_plain_move(kForm))) ||
                    (!kIsSpatters && !(V == Variant::kCoalesced && is_plain_move(kForm)))) {
        return {};
      } else {
        return reinterpret_cast<const void*>(move_list<V, Row, kBatch, T, Listed>);
      }
    }
  };
};

template <class T>
Entry with_element(Variant variant, std::size_t form, std::size_t batch, const Shape& shape) {
  return shape.index_bytes == 8 ? look_up<ListKernels<T, Index>::template Of>(variant, form, batch)
                                : look_up<ListKernels<T, int>::template Of>(variant, form, batch);
}

Entry list_kernel(Variant variant, std::size_t form, std::size_t batch, const Shape& shape) {
  return shape.element_bytes == 8 ? with_element<double>(variant, form, batch, shape)
                                  : with_element<float>(variant, form, batch, shape);
}

}  // namespace spatter::cuda
