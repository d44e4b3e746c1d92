#include "kernels/cuda/moves/place.cuh"

// Rows and fields of any type. Threads lie side by side across a row, and each keeps several
// rows in flight. What is only moved is an opaque `Unit`.
namespace spatter::cuda {

/// Which sides are indexed. A replay finds out as it runs, since its lists are read only once.
enum Sides { kNeither = 0, kGathers = 1, kScatters = 2, kBoth = 3, kReplay = 4 };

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
template <Operation Op, Sides S, class Unit, int N, bool Counts>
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
        [[maybe_unused]] const Unit* const read =
            static_cast<const Unit*>(o.source[field]) + source_start + unit;
        Unit* const written = static_cast<Unit*>(o.target[field]) + target_start + unit;
        Unit values[N];
#pragma unroll
        for (int k = 0; k < N; ++k) {
          if constexpr (Counts) {
            values[k] = 1;
          } else {
            values[k] = read[from[k] * a.units];
          }
        }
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

template <Operation Op, Sides S, class Unit, int N, bool Counts>
__global__ void move_rows(const RowArguments a) {
  const Place<S == kReplay> place(a);
  if (!place.has_work(a)) return;
  Index row = place.group * a.group_step;
  int left = a.vec;
  if constexpr (N > 1) {
#pragma unroll 1
    for (; left >= N && row + (N - 1) * a.row_step < a.length; left -= N, row += N * a.row_step)
      move_batch<Op, S, Unit, N, Counts>(a, place, row);
  }
#pragma unroll 1
  for (; left > 0 && row < a.length; --left, row += a.row_step)
    move_batch<Op, S, Unit, 1, Counts>(a, place, row);
}

template <Operation Op, Sides S, class Unit, bool Counts = false>
Entry with_batch(const RowKey& key) {
  // Floats need twice as many loads for as many bytes in flight.
  if constexpr (Op == Operation::kAssign && sizeof(Unit) == 4 && S < kBoth) {
    if (key.vec >= 8) return entry_of(move_rows<Op, S, Unit, 8, Counts>);
  }
  // An add loads from both sides.
  constexpr int kMost = Op == Operation::kAdd && sizeof(Unit) == 16 ? 2 : 4;
  if (key.vec >= kMost) return entry_of(move_rows<Op, S, Unit, kMost, Counts>);
  return entry_of(move_rows<Op, S, Unit, 1, Counts>);
}

template <Operation Op, Sides S, bool Counts>
Entry with_unit(const RowKey& key) {
  if constexpr (Op == Operation::kAssign) {
    return key.unit_bytes == 16  ? with_batch<Op, S, uint4>(key)
           : key.unit_bytes == 8 ? with_batch<Op, S, double>(key)
                                 : with_batch<Op, S, float>(key);
  } else {
    const bool doubles = key.shape.element_bytes == 8;
    if constexpr (Op == Operation::kAdd && !Counts) {
      if (key.unit_bytes == 16)
        return doubles ? with_batch<Op, S, double2>(key) : with_batch<Op, S, float4>(key);
    }
    return doubles ? with_batch<Op, S, double, Counts>(key) : with_batch<Op, S, float, Counts>(key);
  }
}

template <std::size_t Row>
Entry with_form(const RowKey& key) {
  constexpr Form kForm = kForms[Row];
  constexpr auto kSides = Sides((kForm.gathers ? kGathers : 0) | (kForm.scatters ? kScatters : 0));
  return key.replays ? with_unit<kForm.operation, kReplay, kForm.counts>(key)
                     : with_unit<kForm.operation, kSides, kForm.counts>(key);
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
