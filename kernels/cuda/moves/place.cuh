#pragma once

#include "kernels/cuda/moves/access.cuh"

namespace spatter::cuda {

/// A thread's place in the grid.
template <bool Replays>
struct Place {
  int lane;
  Index group;
  Index worker = 0;

  __device__ __forceinline__ explicit Place(const RowArguments& a)
      : lane(static_cast<int>(thread_in_grid()) & ((1 << a.lane_bits) - 1)),
        group(thread_in_grid() >> a.lane_bits) {
    if constexpr (Replays) {
      worker = group / a.groups;
      group -= worker * a.groups;
    }
  }

  __device__ __forceinline__ bool has_work(const RowArguments& a) const {
    return Replays ? worker < a.repeats.workers : group < a.groups;
  }

  /// Calls `move(source, target)` with the units at which each of the thread's repeats starts.
  template <class Move>
  __device__ __forceinline__ void each_repeat(const RowArguments& a, const Move& move) const {
    if constexpr (Replays) {
      const Dealing& repeats = a.repeats;
      const bool scatters = a.operands.scatter != nullptr;
      Cursor source(repeats.source, a.operands.gather != nullptr, worker, 0);
      Cursor target(repeats.target, scatters, worker,
                    scatters ? 0 : worker / repeats.slots * repeats.slots * a.rows);
#pragma unroll 1
      for (Index repeat = worker; repeat < repeats.count; repeat += repeats.workers) {
        move(source.next() * a.units, target.next() * a.units);
        asm volatile("" ::: "memory");  // or every repeat but the last might be deleted
      }
    } else {
      move(0, 0);
    }
  }
};

template <class Kernel>
Entry entry_of(Kernel* kernel) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace spatter::cuda
