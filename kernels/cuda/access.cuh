#pragma once

#include <utility>

#include "kernels/cuda/device_code.hpp"

// Loads and stores with each variant's cache hints, and tables of kernels.
namespace spatter::cuda {

using Index = long long;
static_assert(sizeof(Index) == sizeof(std::int64_t));

/// Loads in flight in a thread before its first store.
constexpr int kBatch = 16;

/// A row of kForms as constants that device code may read.
template <std::size_t Row>
struct FormAt {
  static constexpr bool kGathers = kForms[Row].gathers;
  static constexpr bool kScatters = kForms[Row].scatters;
  static constexpr bool kNested = kForms[Row].nested;
  static constexpr Operation kOperation = kForms[Row].operation;
};

/// `Once`: nothing else in the pass needs the same sector.
template <Variant V, bool Once, class T>
__device__ __forceinline__ T load(const T* from) {
  if constexpr (V == Variant::kStreaming && Once) {
    return __ldcs(from);
  } else if constexpr (V == Variant::kStreaming || V == Variant::kReadOnly) {
    return __ldg(from);
  } else {
    return *from;
  }
}

template <Variant V, bool Once, Operation Op = Operation::kAssign, class T>
__device__ __forceinline__ void store(T* to, T value) {
  if constexpr (Op == Operation::kAdd) {
    *to += value;
  } else if constexpr (Op == Operation::kAtomicAdd) {
    atomicAdd(to, value);
  } else if constexpr (Op == Operation::kExchange) {
    atomicExch(reinterpret_cast<unsigned long long*>(to), __double_as_longlong(value));
  } else if constexpr (V == Variant::kStreaming && Once) {
    __stcs(to, value);
  } else {
    *to = value;
  }
}

/// Stores a batch. The cells of a plain add are distinct, so all are read before any is written.
template <Variant V, Operation Op, int N>
__device__ __forceinline__ void store_all(double* target, const Index (&where)[N],
                                          double (&values)[N]) {
  if constexpr (Op == Operation::kAdd) {
#pragma unroll
    for (int k = 0; k < N; ++k) values[k] += target[where[k]];
  }
#pragma unroll
  for (int k = 0; k < N; ++k)
    store<V, false, Op == Operation::kAdd ? Operation::kAssign : Op>(target + where[k], values[k]);
}

/// Entry j of a side's list, or j itself for a dense side.
template <Variant V, bool Indexed, bool Nested, bool Once>
__device__ __forceinline__ Index position(const std::int64_t* list, const std::int64_t* inner,
                                          Index j) {
  if constexpr (Indexed && Nested) j = load<V, Once>(reinterpret_cast<const Index*>(inner) + j);
  if constexpr (Indexed) j = load < V, Once && !Nested > (reinterpret_cast<const Index*>(list) + j);
  return j;
}

__device__ __forceinline__ Index thread_in_grid() {
  return Index{blockIdx.x} * blockDim.x + threadIdx.x;
}

/// Kernels<V, form, vec>::address() for every form and vec.
template <template <Variant, std::size_t, int> class Kernels, Variant V, std::size_t... Cell>
const void* look_up(std::size_t form, std::size_t vec, std::index_sequence<Cell...>) {
  const void* const table[] = {
      Kernels<V, Cell / kVecs.size(), kVecs[Cell % kVecs.size()]>::address()...};
  return table[form * kVecs.size() + vec];
}

template <template <Variant, std::size_t, int> class Kernels, Variant V>
const void* look_up(std::size_t form, std::size_t vec) {
  return look_up<Kernels, V>(form, vec, std::make_index_sequence<kForms.size() * kVecs.size()>());
}

}  // namespace spatter::cuda
