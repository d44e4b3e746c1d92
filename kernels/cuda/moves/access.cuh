#pragma once

#include <utility>

#include "kernels/cuda/moves/device_code.hpp"

// Loads and stores with each variant's cache hints, and tables of kernels.
namespace spatter::cuda {

using Index = long long;
static_assert(sizeof(Index) == sizeof(std::int64_t));

/// A row of kForms as constants that device code may read.
template <std::size_t Row>
struct FormAt {
  static constexpr bool kGathers = kForms[Row].gathers;
  static constexpr bool kScatters = kForms[Row].scatters;
  static constexpr bool kNested = kForms[Row].nested;
  static constexpr Operation kOperation = kForms[Row].operation;
};

// Cards before Volta cannot keep a load out of the L1, except by the L2-only path.
__device__ __forceinline__ double load_past_l1(const double* from) {
#if __CUDA_ARCH__ >= 700
  double value;
  asm("ld.global.nc.L1::no_allocate.f64 %0, [%1];"
      : "=d"(value)
      : "l"(__cvta_generic_to_global(from)));
  return value;
#else
  return __ldcg(from);
#endif
}

/// `Once`: nothing else in the pass needs the same sector.
template <Variant V, bool Once, class T>
__device__ __forceinline__ T load(const T* from) {
  if constexpr (V == Variant::kBypass && !Once && std::is_same_v<T, double>) {
    return load_past_l1(from);
  } else if constexpr (V == Variant::kStreaming && Once) {
    return __ldcs(from);
  } else if constexpr (V >= Variant::kReadOnly) {
    return __ldg(from);
  } else {
    return *from;
  }
}

__device__ __forceinline__ float plus(float a, float b) { return a + b; }
__device__ __forceinline__ double plus(double a, double b) { return a + b; }
__device__ __forceinline__ double2 plus(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ __forceinline__ float4 plus(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

template <Variant V, bool Once, Operation Op = Operation::kAssign, class T>
__device__ __forceinline__ void store(T* to, T value) {
  if constexpr (Op == Operation::kAssign && V == Variant::kStreaming && Once) {
    __stcs(to, value);
  } else if constexpr (Op == Operation::kAssign) {
    *to = value;
  } else if constexpr (Op == Operation::kAtomicAdd) {
    atomicAdd(to, value);
  } else if constexpr (Op == Operation::kExchange && std::is_same_v<T, double>) {
    atomicExch(reinterpret_cast<unsigned long long*>(to), __double_as_longlong(value));
  } else if constexpr (Op == Operation::kExchange) {
    atomicExch(to, value);
  } else {
    static_assert(kIsHandled<Op>);
  }
}

/// What is left of an operation once a plain add has read its cells. They are distinct, so a batch
/// reads them all before it writes any.
constexpr Operation after_reading(Operation operation) {
  return operation == Operation::kAdd ? Operation::kAssign : operation;
}

/// ptxas knows that no store can change a read-only load, and saves registers by storing after five
/// or six of them. Stores that depend on this wait for all N. No source value is negative.
template <Variant V, class T, int N>
__device__ __forceinline__ bool have_all_arrived(const T (&values)[N]) {
  int signs = 0;
  if constexpr (V >= Variant::kReadOnly && N > 4) {
#pragma unroll
    for (int k = 0; k < N; ++k) signs |= __double2hiint(values[k]);
  }
  return signs >= 0;
}

/// Stores a batch of values that were loaded.
template <Variant V, Operation Op, bool Once, class T, class Listed, int N>
__device__ __forceinline__ void store_all(T* target, const Listed (&where)[N], T (&values)[N]) {
  if (!have_all_arrived<V>(values)) return;
  if constexpr (Op == Operation::kAdd) {
#pragma unroll
    for (int k = 0; k < N; ++k) values[k] += target[where[k]];
  }
#pragma unroll
  for (int k = 0; k < N; ++k) store<V, Once, after_reading(Op)>(target + where[k], values[k]);
}

/// Entry j of a side's list, or j itself for a dense side.
template <Variant V, bool Indexed, bool Nested, bool Once, class Listed>
__device__ __forceinline__ Index position(const Listed* list, const Listed* inner, Index j) {
  if constexpr (Indexed && Nested) j = load<V, Once>(inner + j);
  if constexpr (Indexed) j = load<V, (Once && !Nested)>(list + j);
  return j;
}

__device__ __forceinline__ Index thread_in_grid() {
  return Index{blockIdx.x} * blockDim.x + threadIdx.x;
}

/// The start of one of a worker's repeats after another. It divides when it is made, and never for
/// an element.
class Cursor {
 public:
  __device__ __forceinline__ Cursor(const Stepping& stepping, bool indexed, Index worker,
                                    Index offset)
      : stepping_(stepping), indexed_(indexed) {
    const Walk& walk = stepping.walk;
    const Index cycles = walk.period == 1 ? worker : worker / walk.period;
    phase_ = worker - cycles * walk.period;
    origin_ = walk.first + offset + (indexed ? cycles : phase_) * walk.shift;
  }

  __device__ __forceinline__ Index next() {
    const Walk& walk = stepping_.walk;
    Index here = origin_;
    origin_ += stepping_.origin_step;
    if (walk.period > 1) {
      if (indexed_) here += __ldg(reinterpret_cast<const Index*>(walk.table) + phase_);
      phase_ += stepping_.phase_step;
      if (phase_ >= walk.period) {
        phase_ -= walk.period;
        origin_ += indexed_ ? walk.shift : -walk.period * walk.shift;
      }
    }
    return here;
  }

 private:
  const Stepping& stepping_;
  bool indexed_;
  Index phase_;
  Index origin_;
};

/// Kernels<V, form, batch>::entry() for every form and batch.
template <template <Variant, std::size_t, int> class Kernels, Variant V, std::size_t... Cell>
Entry look_up(std::size_t form, std::size_t batch, std::index_sequence<Cell...>) {
  const Entry table[] = {
      Kernels<V, Cell / kBatches.size(), kBatches[Cell % kBatches.size()]>::entry()...};
  return table[form * kBatches.size() + batch];
}

template <template <Variant, std::size_t, int> class Kernels>
Entry look_up(Variant variant, std::size_t form, std::size_t batch) {
  constexpr auto kCells = std::make_index_sequence<kForms.size() * kBatches.size()>();
  switch (variant) {
    case Variant::kPlain:
      return look_up<Kernels, Variant::kPlain>(form, batch, kCells);
    case Variant::kCoalesced:
      return look_up<Kernels, Variant::kCoalesced>(form, batch, kCells);
    case Variant::kReadOnly:
      return look_up<Kernels, Variant::kReadOnly>(form, batch, kCells);
    case Variant::kStreaming:
      return look_up<Kernels, Variant::kStreaming>(form, batch, kCells);
    case Variant::kBypass:
      return look_up<Kernels, Variant::kBypass>(form, batch, kCells);
  }
  return {};
}

/// Copy, Gather, Scatter and GS, which get every batch. The others go round batches of 1 or 4.
constexpr bool is_plain_move(const Form& form) {
  return form.operation == Operation::kAssign && !form.nested;
}

}  // namespace spatter::cuda
