#include "kernels/cuda/moves/access.cuh"

// Rows, fields and bags of any type. Threads lie side by side across a row, and each keeps several
// rows in flight. What is only moved is an opaque `Unit`.
namespace spatter::cuda {

/// Which sides are indexed. A replay finds out as it runs, since its lists are read only once.
enum Sides { kNeither = 0, kGathers = 1, kScatters = 2, kBoth = 3, kReplay = 4 };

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

/// Replaces positions by the entries of the lists, on the sides that have one.
template <class Listed, Sides S, int N>
__device__ __forceinline__ void look_up_rows(const Operands& o, Index (&from)[N], Index (&to)[N]) {
  const auto look_up = [](const void* list, Index(&rows)[N]) {
#pragma unroll
    for (int k = 0; k < N; ++k) rows[k] = static_cast<const Listed*>(list)[rows[k]];
  };
  if (S == kReplay ? o.gather != nullptr : (S & kGathers) != 0) {
    if (S != kBoth && o.inner != nullptr) look_up(o.inner, from);
    look_up(o.gather, from);
  }
  if (S == kReplay ? o.scatter != nullptr : (S & kScatters) != 0) {
    if (S != kBoth && o.inner != nullptr) look_up(o.inner, to);
    look_up(o.scatter, to);
  }
}

/// Rows first + k x row_step, for k below N, in every field.
template <Operation Op, Sides S, class Unit, int N>
__device__ __forceinline__ void move_batch(const RowArguments& a, const Place<S == kReplay>& place,
                                           Index first) {
  const Operands& o = a.operands;
  Index from[N];
  Index to[N];
#pragma unroll
  for (int k = 0; k < N; ++k) from[k] = to[k] = first + k * a.row_step;
  if (o.shape.index_bytes == 8) {
    look_up_rows<Index, S>(o, from, to);
  } else {
    look_up_rows<int, S>(o, from, to);
  }
  place.each_repeat(a, [&](Index source_start, Index target_start) {
#pragma unroll 1
    for (int field = 0; field < o.shape.fields; ++field) {
#pragma unroll 1
      for (int unit = place.lane; unit < a.units; unit += 1 << a.lane_bits) {
        const Unit* const read = static_cast<const Unit*>(o.source[field]) + source_start + unit;
        Unit* const written = static_cast<Unit*>(o.target[field]) + target_start + unit;
        Unit values[N];
#pragma unroll
        for (int k = 0; k < N; ++k) values[k] = read[from[k] * a.units];
        if constexpr (Op == Operation::kAdd) {
#pragma unroll
          for (int k = 0; k < N; ++k) values[k] = plus(values[k], written[to[k] * a.units]);
        }
#pragma unroll
        for (int k = 0; k < N; ++k)
          store<Variant::kCoalesced, false, after_reading(Op)>(written + to[k] * a.units,
                                                               values[k]);
      }
    }
  });
}

template <Operation Op, Sides S, class Unit, int N>
__global__ void move_rows(const RowArguments a) {
  const Place<S == kReplay> place(a);
  if (!place.has_work(a)) return;
  Index row = place.group * a.group_step;
  int left = a.vec;
  if constexpr (N > 1) {
#pragma unroll 1
    for (; left >= N && row + (N - 1) * a.row_step < a.length; left -= N, row += N * a.row_step)
      move_batch<Op, S, Unit, N>(a, place, row);
  }
#pragma unroll 1
  for (; left > 0 && row < a.length; --left, row += a.row_step)
    move_batch<Op, S, Unit, 1>(a, place, row);
}

/// The sum of `size` rows, N at a time, and then the rest by halves. ptxas waits for a load that
/// has a predicate before it starts the next.
template <int N, class Unit, class Listed>
__device__ __forceinline__ Unit sum_rows(Unit sum, const Unit* read, int units, const Listed* list,
                                         int size) {
#pragma unroll 1
  for (; size >= N; size -= N, list += N) {
    Unit values[N];
#pragma unroll
    for (int k = 0; k < N; ++k) values[k] = read[Index{list[k]} * units];
#pragma unroll
    for (int k = 0; k < N; ++k) sum = plus(sum, values[k]);
  }
  if constexpr (N > 1) sum = sum_rows<N / 2>(sum, read, units, list, size);
  return sum;
}

// Without the bounds ptxas saves registers by adding each row before it loads the next.
template <bool Replays, class Unit, class Listed>
__global__ __launch_bounds__(1024, 1) void move_bags(const RowArguments a) {
  const Operands& o = a.operands;
  const Place<Replays> place(a);
  if (!place.has_work(a)) return;
  Index bag = place.group * a.group_step;
#pragma unroll 1
  for (int left = a.vec; left > 0 && bag < a.rows; --left, bag += a.row_step) {
    const Listed* const list = static_cast<const Listed*>(o.gather) + bag * o.shape.bag;
    const auto size = static_cast<int>(min(Index{o.shape.bag}, a.length - bag * o.shape.bag));
    place.each_repeat(a, [&](Index source_start, Index target_start) {
#pragma unroll 1
      for (int field = 0; field < o.shape.fields; ++field) {
#pragma unroll 1
        for (int unit = place.lane; unit < a.units; unit += 1 << a.lane_bits) {
          const Unit* const read = static_cast<const Unit*>(o.source[field]) + source_start + unit;
          static_cast<Unit*>(o.target[field])[target_start + bag * a.units + unit] =
              sum_rows < Replays ? 4 : 8 > (Unit{}, read, a.units, list, size);
        }
      }
    });
  }
}

template <class Kernel>
Entry entry_of(Kernel* kernel) {
  return reinterpret_cast<const void*>(kernel);
}

template <Operation Op, Sides S, class Unit>
Entry with_batch(const RowKey& key) {
  if constexpr (Op == Operation::kSum) {
    return key.shape.index_bytes == 8 ? entry_of(move_bags<S == kReplay, Unit, Index>)
                                      : entry_of(move_bags<S == kReplay, Unit, int>);
  } else {
    // Floats need twice as many loads for as many bytes in flight.
    if constexpr (Op == Operation::kAssign && sizeof(Unit) == 4 && S < kBoth) {
      if (key.vec >= 8) return entry_of(move_rows<Op, S, Unit, 8>);
    }
    // An add loads from both sides.
    constexpr int kMost = Op == Operation::kAdd && sizeof(Unit) == 16 ? 2 : 4;
    if (key.vec >= kMost) return entry_of(move_rows<Op, S, Unit, kMost>);
    return entry_of(move_rows<Op, S, Unit, 1>);
  }
}

template <Operation Op, Sides S>
Entry with_unit(const RowKey& key) {
  if constexpr (Op == Operation::kAssign) {
    return key.unit_bytes == 16  ? with_batch<Op, S, uint4>(key)
           : key.unit_bytes == 8 ? with_batch<Op, S, double>(key)
                                 : with_batch<Op, S, float>(key);
  } else {
    const bool doubles = key.shape.element_bytes == 8;
    if constexpr (Op == Operation::kAdd || Op == Operation::kSum) {
      if (key.unit_bytes == 16)
        return doubles ? with_batch<Op, S, double2>(key) : with_batch<Op, S, float4>(key);
    }
    return doubles ? with_batch<Op, S, double>(key) : with_batch<Op, S, float>(key);
  }
}

template <std::size_t Row>
Entry with_form(const RowKey& key) {
  constexpr Form kForm = kForms[Row];
  constexpr auto kSides = Sides((kForm.gathers ? kGathers : 0) | (kForm.scatters ? kScatters : 0));
  return key.replays ? with_unit<kForm.operation, kReplay>(key)
                     : with_unit<kForm.operation, kSides>(key);
}

template <std::size_t... Row>
Entry look_up(const RowKey& key, std::index_sequence<Row...> /*forms*/) {
  const Entry table[] = {with_form<Row>(key)...};
  return table[key.form];
}

Entry row_kernel(const RowKey& key) {
  return look_up(key, std::make_index_sequence<kForms.size()>());
}

}  // namespace spatter::cuda
