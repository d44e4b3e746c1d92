// The loops around a work item. There is no include guard: this is included inside a namespace,
// after loops.hpp, once for each instruction set.
//
// An Item<form, vec> has `kExists`, and `move(operands, j, lookahead)` for elements [j, j + vec).

#define SPATTER_INLINE [[gnu::always_inline]] inline

/// Where to prefetch: `entries` further down the list, and `source` and `target` elements further
/// on.
struct Lookahead {
  Index entries = kPrefetchAhead;
  Index source = 0;
  Index target = 0;
};

template <Form F>
SPATTER_INLINE Index source_at(const Operands& o, Index j) {
  if constexpr (F.gathers) return o.gather[F.nested ? o.inner[j] : j];
  return j;
}

template <Form F>
SPATTER_INLINE Index target_at(const Operands& o, Index j) {
  if constexpr (F.scatters) return o.scatter[F.nested ? o.inner[j] : j];
  return j;
}

template <Form F, bool Streams = false>
SPATTER_INLINE void store(double& cell, double value) {
  if constexpr (Streams) {
    stream(&cell, value);
  } else if constexpr (F.operation == Operation::kAssign) {
    cell = value;
  } else if constexpr (F.operation == Operation::kAdd) {
    cell += value;
  } else if constexpr (F.operation == Operation::kAtomicAdd) {
    std::atomic_ref(cell).fetch_add(value, std::memory_order_relaxed);
  } else {
    std::atomic_ref(cell).exchange(value, std::memory_order_relaxed);
  }
}

template <Form F, bool Streams = false>
SPATTER_INLINE void move_one(const Operands& o, Index j) {
  store<F, Streams>(o.target[target_at<F>(o, j)], o.source[source_at<F>(o, j)]);
}

// The element may lie outside the array, so its address is formed without pointer arithmetic.
template <int ForWriting, class T>
SPATTER_INLINE void prefetch(const T* base, Index index, Index further = 0) {
  const auto address = reinterpret_cast<std::uintptr_t>(base) +
                       sizeof(T) * static_cast<std::uintptr_t>(further) +
                       sizeof(T) * static_cast<std::uintptr_t>(index);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), ForWriting);
}

// Without this a compiler may delete every repeat but the last, and the check could not tell.
SPATTER_INLINE void keep_repeat() { asm volatile("" ::: "memory"); }

template <class Item>
SPATTER_INLINE void move_range(const Operands& o, Index j, Index end, const Lookahead& ahead) {
  if constexpr (requires { Item::move_range(o, j, end); }) {
    Item::move_range(o, j, end);
  } else {
    for (; j + Item::kVec <= end; j += Item::kVec) Item::move(o, j, ahead);
#pragma GCC unroll 1
    for (; j < end; ++j) move_one<Item::kForm, Item::kStreams>(o, j);
  }
}

// The hardware's prefetcher alone does not keep a core's share of memory busy.
template <class Item>
SPATTER_INLINE void prefetch_lists(const Operands& o, Index j) {
  constexpr Form kForm = Item::kForm;
  for (int line = 0; line < Item::kVec; line += 8) {
    const Index at = j + line + kListPrefetchAhead;
    if constexpr (kForm.nested) prefetch<0>(o.inner, at);
    if constexpr (kForm.gathers && !kForm.nested) prefetch<0>(o.gather, at);
    if constexpr (kForm.scatters && !kForm.nested) prefetch<0>(o.scatter, at);
    if constexpr (!kForm.gathers) prefetch<0>(o.source, at);
  }
}

template <class Item>
void along_list(const Operands& operands, const Share& share) {
  const Operands o = operands;
  const auto [first, chunk, step, end, streams] = share;
  for (Index begin = first; begin < end; begin += step) {
    const Index stop = std::min(end, begin + chunk);
    // Streams lie an odd number of half pages apart, so that they do not share cache sets.
    const Index pages = (stop - begin) / streams / 512;
    const Index part = Item::kPrefetchesLists && pages > 0 ? pages * 512 - 256 : 0;
    if constexpr (Item::kPrefetchesLists) {
      for (Index j = begin; j < begin + part; j += Item::kVec) {
        for (Index at = j; at < begin + streams * part; at += part) {
          prefetch_lists<Item>(o, at);
          Item::move(o, at, {});
        }
      }
    }
    move_range<Item>(o, begin + streams * part, stop, {});
  }
}

/// The start of one repeat after another, with no division.
template <bool Indexed>
class Cursor {
 public:
  SPATTER_INLINE Cursor(const Walk& walk, Index repeat)
      : table_(walk.table),
        period_(walk.period),
        shift_(walk.shift),
        phase_(period_ == 1 ? 0 : repeat % period_),
        origin_(Indexed ? walk.first + (period_ == 1 ? repeat : repeat / period_) * shift_
                        : phase_ * shift_) {}

  /// `Steady`: the period is known to be 1.
  template <bool Steady>
  SPATTER_INLINE Index next() {
    if constexpr (Steady) return Indexed ? std::exchange(origin_, origin_ + shift_) : 0;
    const Index start = origin_ + (Indexed && period_ > 1 ? table_[phase_] : 0);
    const bool wraps = ++phase_ == period_;
    if (wraps) phase_ = 0;
    if (Indexed ? wraps : !wraps) origin_ += shift_;
    if (!Indexed && wraps) origin_ = 0;
    return start;
  }

 private:
  const Index* table_;
  Index period_;
  Index shift_;
  Index phase_;
  Index origin_;
};

// With `held` indices (the gather's, then the scatter's), one work item is the whole list, and the
// bases step evenly. They are values, not an array, so that they stay in registers.
template <class Item, class... Held>
SPATTER_INLINE void replay_chunks(const Operands base, const Replay replay, const Share share,
                                  Held... held) {
  constexpr Form kForm = Item::kForm;
  constexpr bool kWhole = sizeof...(Held) > 0;
  Lookahead ahead;
  if (kWhole || replay.length <= 4 * kPrefetchAhead) {
    const Index repeats = ceil_div(kPrefetchAhead, replay.length);
    ahead = {0, cells_ahead(replay.source, repeats), cells_ahead(replay.target, repeats)};
  }
  for (Index first = share.first; first < share.end; first += share.step) {
    Cursor<kForm.gathers> source(replay.source, first);
    Cursor<kForm.scatters> target(replay.target, first);
    for (Index left = std::min(share.chunk, share.end - first); left > 0; --left) {
      Operands o = base;
      o.source += source.template next<kWhole>();
      o.target += target.template next<kWhole>();
      if constexpr (kWhole) {
        // Hides the pointers' history, or the compiler keeps a running pointer for each index.
        if constexpr (kForm.gathers) asm("" : "+r"(o.source));
        if constexpr (kForm.scatters) asm("" : "+r"(o.target));
        const Index lists[] = {held...};
        Item::move({o.target, o.source, lists, lists + Item::kVec, nullptr}, 0, ahead);
      } else {
        move_range<Item>(o, 0, replay.length, ahead);
      }
      keep_repeat();
    }
  }
}

template <class Item, std::size_t... J>
[[gnu::noinline]] void replay_held(const Operands& o, const Replay& replay, const Share& share,
                                   std::index_sequence<J...> /*list*/) {
  replay_chunks<Item>(o, replay, share, source_at<Item::kForm>(o, J)...,
                      target_at<Item::kForm>(o, J)...);
}

template <class Item>
void along_repeats(const Operands& o, const Replay& replay, const Share& share) {
  if constexpr (Item::kHoldsList && Item::kVec >= 4 && Item::kVec <= 16 && !Item::kForm.nested) {
    if (replay.length == Item::kVec && replay.source.period == 1 && replay.target.period == 1) {
      return replay_held<Item>(o, replay, share, std::make_index_sequence<Item::kVec>());
    }
  }
  replay_chunks<Item>(o, replay, share);
}

template <class Item>
constexpr Loops loops_of() {
  if constexpr (!Item::kExists) {
    return {};
  } else if constexpr (Item::kReplays) {
    return {along_list<Item>, along_repeats<Item>};
  } else {
    return {along_list<Item>};
  }
}

template <template <Form, int> class Item, std::size_t... Cell>
constexpr LoopTable table_of(std::index_sequence<Cell...> /*cells*/) {
  constexpr std::size_t kRow = kVecs.size();
  LoopTable table;
  ((table[Cell / kRow][Cell % kRow] = loops_of<Item<kForms[Cell / kRow], kVecs[Cell % kRow]>>()),
   ...);
  return table;
}

template <template <Form, int> class Item>
inline constexpr LoopTable kTable =
    table_of<Item>(std::make_index_sequence<kForms.size() * kVecs.size()>());

/// What a work item declares, unless it says otherwise.
template <Form F, int Vec>
struct ItemTraits {
  static constexpr Form kForm = F;
  static constexpr int kVec = Vec;
  static constexpr bool kExists = true;
  static constexpr bool kReplays = true;
  static constexpr bool kStreams = false;
  static constexpr bool kHoldsList = false;
  static constexpr bool kPrefetchesLists = true;
};
