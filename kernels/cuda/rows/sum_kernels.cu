#include "kernels/cuda/moves/place.cuh"
#include "kernels/cuda/rows/device_code.hpp"

// Sums of rows. Threads lie side by side across a term, and share a row in turns along it.
namespace spatter::cuda {

template <class Real, class Unit, class Action>
__device__ __forceinline__ Unit each_element(Unit unit, const Action& action) {
#pragma unroll
  for (unsigned k = 0; k < sizeof(Unit) / sizeof(Real); ++k) {
    Real& element = reinterpret_cast<Real*>(&unit)[k];
    element = action(element);
  }
  return unit;
}

__device__ __forceinline__ int sign_bit(float term) { return __float_as_uint(term) >> 31; }
__device__ __forceinline__ int sign_bit(double term) {
  return static_cast<unsigned>(__double2hiint(term)) >> 31;
}

/// The terms of one thread: `size` of them, `step` apart.
template <Terms Kind, class Real, class Unit, class Listed>
struct Turns {
  const Unit* read;
  int units;
  const Listed* list;
  const Real* values;
  int step;
  Index size;

  /// N at a time, and then the rest by halves. ptxas waits for a load that has a predicate before
  /// it starts the next.
  template <int N>
  __device__ __forceinline__ Unit add_to(Unit sum) {
    int wait = 0;
#pragma unroll 1
    for (; size >= N; size -= N, list += N * step, values += N * step) {
      Unit terms[N];
      [[maybe_unused]] Real factors[N];
#pragma unroll
      for (int k = 0; k < N; ++k) {
        terms[k] = read[(Index{list[k * step]} + wait) * units];
        if constexpr (Kind == Terms::kWeighted) factors[k] = values[k * step];
        if constexpr (Kind == Terms::kChained) wait = sign_bit(*reinterpret_cast<Real*>(terms + k));
      }
#pragma unroll
      for (int k = 0; k < N; ++k) {
        if constexpr (Kind == Terms::kWeighted)
          terms[k] = each_element<Real>(terms[k], [&](Real term) { return factors[k] * term; });
        sum = plus(sum, terms[k]);
      }
    }
    if constexpr (N > 1) sum = add_to<N / 2>(sum);
    return sum;
  }
};

/// Every sharer gets the sum. Lanes across a term may go round their loop unequally often, so the
/// mask names only those that hold the same unit.
template <class Real, class Unit>
__device__ __forceinline__ Unit sum_over_sharers(Unit sum, int lane_bits, int sharer_bits) {
  const int first = 1 << lane_bits;
  const int end = first << sharer_bits;
  unsigned mask = 1U << (threadIdx.x & 31 & ~(end - first));
  for (int apart = first; apart < end; apart *= 2) mask |= mask << apart;
  for (int apart = first; apart < end; apart *= 2)
    sum =
        each_element<Real>(sum, [&](Real own) { return own + __shfl_xor_sync(mask, own, apart); });
  return sum;
}

// Without the bounds ptxas saves registers by adding each term before it loads the next.
template <Terms Kind, SumKey::Tasks Tasks, class Real, class Unit, class Listed>
__global__ __launch_bounds__(1024, 1) void sum_rows(const SumArguments s) {
  constexpr bool kReplays = Tasks == SumKey::kReplayedRows;
  constexpr bool kIsLean = !kReplays && sizeof(Unit) < (Kind == Terms::kWeighted ? 8 : 16);
  constexpr int kInFlight = Kind == Terms::kChained ? 1 : kIsLean ? 8 : 4;
  const RowArguments& a = s.list;
  const Operands& o = a.operands;
  const Place<kReplays> place(a);
  if (!place.has_work(a)) return;
  const int sharer_bits = kReplays || Kind == Terms::kChained ? 0 : s.sharer_bits;
  const int sharer = static_cast<int>(place.group) & ((1 << sharer_bits) - 1);
  Index row = place.group >> sharer_bits;
  Index begin = row * o.shape.bag;
  Index size = min(Index{o.shape.bag}, a.length - begin);
  if constexpr (Tasks == SumKey::kPieces) {
    const std::int64_t* const piece = s.pieces + 3 * row;
    row = piece[0];
    begin = piece[1];
    size = piece[2] - begin;
  } else if (Kind != Terms::kGathered || s.rows.offsets != nullptr) {
    const Listed* const offsets = static_cast<const Listed*>(s.rows.offsets) + row;
    begin = offsets[0];
    size = min(offsets[1] - begin, Index{s.longest});
  }
  begin += sharer;
  size = (size - sharer + (1 << sharer_bits) - 1) >> sharer_bits;
  place.each_repeat(a, [&](Index source_start, Index target_start) {
#pragma unroll 1
    for (int field = 0; field < o.shape.fields; ++field) {
#pragma unroll 1
      for (int unit = place.lane; unit < a.units; unit += 1 << a.lane_bits) {
        Turns<Kind, Real, Unit, Listed> turns{
            static_cast<const Unit*>(o.source[field]) + source_start + unit,
            a.units,
            static_cast<const Listed*>(o.gather) + begin,
            static_cast<const Real*>(s.rows.values) + begin,
            1 << sharer_bits,
            size};
        const Unit sum = sum_over_sharers<Real>(turns.template add_to<kInFlight>(Unit{}),
                                                a.lane_bits, sharer_bits);
        Unit* const cell =
            static_cast<Unit*>(o.target[field]) + target_start + row * a.units + unit;
        constexpr Operation kOp =
            Tasks == SumKey::kPieces ? Operation::kAtomicAdd : Operation::kAssign;
        if (sharer == 0) store<Variant::kCoalesced, false, kOp>(cell, sum);
      }
    }
  });
}

template <Terms Kind, SumKey::Tasks Tasks, class Real, class Unit>
Entry with_index(const SumKey& key) {
  return key.shape.index_bytes == 8 ? entry_of(sum_rows<Kind, Tasks, Real, Unit, Index>)
                                    : entry_of(sum_rows<Kind, Tasks, Real, Unit, int>);
}

template <Terms Kind, SumKey::Tasks Tasks>
Entry with_unit(const SumKey& key) {
  const bool doubles = key.shape.element_bytes == 8;
  if constexpr (Tasks != SumKey::kPieces) {
    if (key.unit_bytes == 16) {
      return doubles ? with_index<Kind, Tasks, double, double2>(key)
                     : with_index<Kind, Tasks, float, float4>(key);
    }
  }
  return doubles ? with_index<Kind, Tasks, double, double>(key)
                 : with_index<Kind, Tasks, float, float>(key);
}

template <Terms Kind>
Entry with_tasks(const SumKey& key) {
  if constexpr (Kind != Terms::kChained) {
    if (key.tasks == SumKey::kPieces) return with_unit<Kind, SumKey::kPieces>(key);
  }
  return key.tasks == SumKey::kRows ? with_unit<Kind, SumKey::kRows>(key)
                                    : with_unit<Kind, SumKey::kReplayedRows>(key);
}

Entry sum_kernel(const SumKey& key) {
  return key.terms == Terms::kGathered   ? with_tasks<Terms::kGathered>(key)
         : key.terms == Terms::kWeighted ? with_tasks<Terms::kWeighted>(key)
                                         : with_tasks<Terms::kChained>(key);
}

}  // namespace spatter::cuda
