#include "kernels/openmp/moves/loops.hpp"

// One field of rows of up to a line, along one long list. Such a loop waits on the number of misses
// in flight, and the few instructions that a RowQueue adds to each access cost it a third.
namespace spatter {
namespace {

#include "kernels/openmp/moves/loops_inl.hpp"

template <class T, int Width>
struct Row {
  T cells[Width];

  SPATTER_INLINE void operator+=(const Row& other) {
#pragma GCC unroll 4
    for (int k = 0; k < Width; ++k) cells[k] += other.cells[k];
  }
};

template <Form F, class R, class Entry, bool Streams>
struct ShortRow : ItemTraits<F, R, Entry, 2> {
  static constexpr bool kFetchesTarget = F.scatters && !Streams;

  // Arrays start on a line, so only rows of other sizes than powers of two can straddle two.
  template <int Level>
  SPATTER_INLINE static void fetch(const R* array, Index row) {
    prefetch<Level>(array, row);
    if constexpr (64 % sizeof(R) != 0)
      prefetch<Level>(reinterpret_cast<const R*>(reinterpret_cast<const char*>(array + 1) - 4),
                      row);
  }

  template <int Level, class O>
  SPATTER_INLINE static void fetch_both(const O& o, Index j) {
#pragma GCC unroll 2
    for (int k = 0; k < 2; ++k) {
      if constexpr (F.gathers) fetch<Level>(o.source, o.gather[j + k]);
      if constexpr (kFetchesTarget) fetch<Level>(o.target, o.scatter[j + k]);
    }
  }

  template <class O>
  SPATTER_INLINE static void move(const O& o, Index j, const Lookahead& ahead) {
    if (ahead.level == 1) {
      fetch_both<1>(o, j + ahead.entries);
    } else {
      fetch_both<2>(o, j + ahead.entries);
    }
#pragma GCC unroll 2
    for (int k = 0; k < 2; ++k) {
      if constexpr (Streams) {
        auto* const to = o.target[target_at<F>(o, j + k)].cells;
        const auto* const from = o.source[source_at<F>(o, j + k)].cells;
#pragma GCC unroll 4
        for (std::size_t cell = 0; cell < sizeof(R) / sizeof *to; cell += Bundle<float>::kLanes) {
          Bundle<float>::Type values;
          std::memcpy(&values, from + cell, sizeof values);
          stream_bundle(to + cell, values);
        }
      } else {
        move_one<F>(o, j + k);
      }
    }
  }
};

template <std::size_t FormRow, class R>
AlongList loop_for(const LoopKey& key) {
  constexpr Form kForm = kForms[FormRow];
  const auto with_entry = [&]<bool Streams>() -> AlongList {
    return key.shape.index_bytes == 8 ? along_list<ShortRow<kForm, R, Index, Streams>>
                                      : along_list<ShortRow<kForm, R, std::int32_t, Streams>>;
  };
  if constexpr (kCanStream && !kForm.scatters && sizeof(R) % 16 == 0) {
    if (key.streams) return with_entry.template operator()<true>();
  }
  return key.streams ? nullptr : with_entry.template operator()<false>();
}

// What is only moved is opaque, whatever its type.
template <std::size_t FormRow>
AlongList loop_of_form(const LoopKey& key) {
  constexpr Form kForm = kForms[FormRow];
  const Shape& shape = key.shape;
  // NOLINTNEXTLINE(bugprone-branch-clone): an `if constexpr` has to leave out both kinds of form
  if constexpr (kForm.nested || (!kForm.gathers && !kForm.scatters)) {
    return nullptr;
  } else if constexpr (kForm.operation == Operation::kAssign) {
    return shape.row_bytes() == 8    ? loop_for<FormRow, Row<float, 2>>(key)
           : shape.row_bytes() == 12 ? loop_for<FormRow, Row<float, 3>>(key)
           : shape.row_bytes() == 16 ? loop_for<FormRow, Row<float, 4>>(key)
           : shape.row_bytes() == 24 ? loop_for<FormRow, Row<float, 6>>(key)
           : shape.row_bytes() == 32 ? loop_for<FormRow, Row<float, 8>>(key)
           : shape.row_bytes() == 64 ? loop_for<FormRow, Row<float, 16>>(key)
                                     : nullptr;
  } else if constexpr (kForm.operation == Operation::kAdd) {
    if (shape.width != 3) return nullptr;
    return shape.element_bytes == 8 ? loop_for<FormRow, Row<double, 3>>(key)
                                    : loop_for<FormRow, Row<float, 3>>(key);
  } else {
    return nullptr;
  }
}

template <std::size_t... FormRow>
AlongList by_form(const LoopKey& key, std::index_sequence<FormRow...> /*forms*/) {
  return std::array{loop_of_form<FormRow>...}[key.form](key);
}

}  // namespace

AlongList short_row_loop(const LoopKey& key) {
  if (key.shape.fields > 1 || !key.prefetches) return nullptr;
  return by_form(key, std::make_index_sequence<kForms.size()>());
}

}  // namespace spatter
