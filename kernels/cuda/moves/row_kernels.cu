#include <stdexcept>

#include "kernels/cuda/moves/access.cuh"

// Rows, fields, bags, floats and 32-bit indices, for lists and replays alike. Threads lie side by
// side across a row, and each keeps several rows in flight. What is only moved is an opaque `Unit`.
// Which sides are indexed is the same for every thread, so it costs a predicate and no kernel.
namespace spatter::cuda {

/// What a thread works on.
struct Post {
  Index worker;
  Index first_row;
  int lane;
  int lanes;
  Index own_copy;  // of a dense target, in rows

  __device__ __forceinline__ explicit Post(const RowArguments& a) : lanes(1 << a.lane_bits) {
    lane = static_cast<int>(thread_in_grid()) & (lanes - 1);
    const Index group = thread_in_grid() >> a.lane_bits;
    worker = group < a.groups ? 0 : group / a.groups;
    first_row = (group - worker * a.groups) * a.group_step;
    own_copy = worker == 0 || a.operands.scatter != nullptr
                   ? 0
                   : worker / a.repeats.slots * a.repeats.slots * a.rows;
  }
};

template <Operation Op, class Unit, class Listed, int N>
__global__ void move_rows(const RowArguments a) {
  const Operands& o = a.operands;
  const Post post(a);
  if (post.worker >= a.repeats.workers) return;
  const auto* const gather = static_cast<const Listed*>(o.gather);
  const auto* const scatter = static_cast<const Listed*>(o.scatter);
  const auto* const inner = static_cast<const Listed*>(o.inner);
#pragma unroll 1
  for (int done = 0; done < a.vec; done += N) {
    // Indices stay as narrow as they are stored, until an address is formed.
    Listed from[N];
    Listed to[N];
    bool exists[N];
#pragma unroll
    for (int k = 0; k < N; ++k) {
      const Index j = post.first_row + (done + k) * a.row_step;
      exists[k] = j < a.length;
      const Listed entry = inner != nullptr && exists[k] ? inner[j] : static_cast<Listed>(j);
      from[k] = gather != nullptr && exists[k] ? gather[entry] : static_cast<Listed>(j);
      to[k] = scatter == nullptr || !exists[k] ? static_cast<Listed>(j)
              : scatter == gather              ? from[k]
                                               : scatter[entry];
    }
    Cursor source(a.repeats.source, gather != nullptr, post.worker, 0);
    Cursor target(a.repeats.target, scatter != nullptr, post.worker, post.own_copy);
#pragma unroll 1
    for (Index repeat = post.worker; repeat < a.repeats.count; repeat += a.repeats.workers) {
      const Index source_start = source.next() * a.units;
      const Index target_start = target.next() * a.units;
#pragma unroll 1
      for (int field = 0; field < o.shape.fields; ++field) {
#pragma unroll 1
        for (int unit = post.lane; unit < a.units; unit += post.lanes) {
          const Unit* const read = static_cast<const Unit*>(o.source[field]) + source_start + unit;
          Unit* const written = static_cast<Unit*>(o.target[field]) + target_start + unit;
          Unit values[N];
#pragma unroll
          for (int k = 0; k < N; ++k) {
            if (!exists[k]) continue;
            values[k] = read[Index{from[k]} * a.units];
            if constexpr (Op == Operation::kAdd)
              values[k] = plus(values[k], written[Index{to[k]} * a.units]);
          }
#pragma unroll
          for (int k = 0; k < N; ++k) {
            if (!exists[k]) continue;
            store<Variant::kCoalesced, false, after_reading(Op)>(written + Index{to[k]} * a.units,
                                                                 values[k]);
          }
        }
      }
      asm volatile("" ::: "memory");  // or every repeat but the last might be deleted
    }
  }
}

template <class Unit, class Listed>
__global__ void move_bags(const RowArguments a) {
  constexpr int kInFlight = 4;
  const Operands& o = a.operands;
  const Post post(a);
  if (post.worker >= a.repeats.workers) return;
  Cursor source(a.repeats.source, true, post.worker, 0);
  Cursor target(a.repeats.target, false, post.worker, post.own_copy);
#pragma unroll 1
  for (Index repeat = post.worker; repeat < a.repeats.count; repeat += a.repeats.workers) {
    const Index source_start = source.next() * a.units;
    const Index target_start = target.next();
#pragma unroll 1
    for (int done = 0; done < a.vec; ++done) {
      const Index bag = post.first_row + done * a.row_step;
      if (bag >= a.rows) break;
      const Listed* const list = static_cast<const Listed*>(o.gather) + bag * o.shape.bag;
      const auto size = static_cast<int>(min(Index{o.shape.bag}, a.length - bag * o.shape.bag));
#pragma unroll 1
      for (int field = 0; field < o.shape.fields; ++field) {
#pragma unroll 1
        for (int unit = post.lane; unit < a.units; unit += post.lanes) {
          const Unit* const read = static_cast<const Unit*>(o.source[field]) + source_start + unit;
          Unit sum{};
#pragma unroll 1
          for (int j = 0; j < size; j += kInFlight) {
            Unit values[kInFlight];
#pragma unroll
            for (int k = 0; k < kInFlight; ++k)
              values[k] = j + k < size ? read[Index{list[j + k]} * a.units] : Unit{};
#pragma unroll
            for (int k = 0; k < kInFlight; ++k) sum = plus(sum, values[k]);
          }
          static_cast<Unit*>(o.target[field])[(target_start + bag) * a.units + unit] = sum;
        }
      }
    }
    asm volatile("" ::: "memory");
  }
}

template <Operation Op, class Unit, class Listed>
Entry rows_entry(int vec) {
  if constexpr (Op == Operation::kSum) {
    return reinterpret_cast<const void*>(move_bags<Unit, Listed>);
  } else {
    // Floats need twice as many loads for as many bytes in flight.
    if constexpr (Op == Operation::kAssign && sizeof(Unit) == 4) {
      if (vec >= 8) return reinterpret_cast<const void*>(move_rows<Op, Unit, Listed, 8>);
    }
    if (vec >= 4) return reinterpret_cast<const void*>(move_rows<Op, Unit, Listed, 4>);
    return reinterpret_cast<const void*>(move_rows<Op, Unit, Listed, 1>);
  }
}

template <Operation Op, class Listed>
Entry with_reals(const Shape& shape, int unit_bytes, int vec) {
  const bool doubles = shape.element_bytes == 8;
  if constexpr (Op == Operation::kAdd || Op == Operation::kSum) {
    if (unit_bytes == 16)
      return doubles ? rows_entry<Op, double2, Listed>(vec) : rows_entry<Op, float4, Listed>(vec);
  }
  return doubles ? rows_entry<Op, double, Listed>(vec) : rows_entry<Op, float, Listed>(vec);
}

template <class Listed>
Entry with_entries(Operation operation, const Shape& shape, int unit_bytes, int vec) {
  switch (operation) {
    case Operation::kAssign:
      return unit_bytes == 16  ? rows_entry<Operation::kAssign, uint4, Listed>(vec)
             : unit_bytes == 8 ? rows_entry<Operation::kAssign, double, Listed>(vec)
                               : rows_entry<Operation::kAssign, float, Listed>(vec);
    case Operation::kAdd:
      return with_reals<Operation::kAdd, Listed>(shape, unit_bytes, vec);
    case Operation::kAtomicAdd:
      return with_reals<Operation::kAtomicAdd, Listed>(shape, unit_bytes, vec);
    case Operation::kExchange:
      return with_reals<Operation::kExchange, Listed>(shape, unit_bytes, vec);
    case Operation::kSum:
      return with_reals<Operation::kSum, Listed>(shape, unit_bytes, vec);
  }
  throw std::logic_error("no row kernel has this operation");
}

Entry row_kernel(Operation operation, const Shape& shape, int unit_bytes, int vec) {
  return shape.index_bytes == 8 ? with_entries<Index>(operation, shape, unit_bytes, vec)
                                : with_entries<int>(operation, shape, unit_bytes, vec);
}

}  // namespace spatter::cuda
