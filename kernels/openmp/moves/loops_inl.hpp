// The loops around a work item of single elements. There is no include guard: this is included
// inside a namespace, after loops.hpp, once for each instruction set.
//
// An Item<form, element, entry, batch> has `kExists`, and `move(operands, j, lookahead)` for
// accesses [j, j + batch).

/// Where to prefetch: `entries` further down the list, and `source` and `target` elements further
/// on.
struct Lookahead {
  Index level = 1;
  Index entries = 0;
  Index source = 0;
  Index target = 0;
};

/// How far ahead every variant but `plain` prefetches the arrays that it reads in order.
inline constexpr Index kListDistance = 320;

template <Form F, class O>
SPATTER_INLINE Index source_at(const O& o, Index j) {
  if constexpr (F.gathers) return o.gather[F.nested ? o.inner[j] : j];
  return j;
}

template <Form F, class O>
SPATTER_INLINE Index target_at(const O& o, Index j) {
  if constexpr (F.scatters) return o.scatter[F.nested ? o.inner[j] : j];
  return j;
}

template <Form F, bool Streams = false, class O>
SPATTER_INLINE void move_one(const O& o, Index j) {
  store<F.operation, Streams>(o.target[target_at<F>(o, j)], o.source[source_at<F>(o, j)]);
}

template <class Item, class O>
SPATTER_INLINE void move_tail(const O& o, Index j, Index end) {
#pragma GCC unroll 1
  for (; j < end; ++j) move_one<Item::kForm, Item::kStreams>(o, j);
}

template <class Item, class O>
SPATTER_INLINE void move_range(const O& o, Index j, Index end, const Lookahead& ahead) {
  if constexpr (requires { Item::move_range(o, j, end); }) {
    Item::move_range(o, j, end);
  } else {
    for (; j + Item::kBatch <= end; j += Item::kBatch) Item::move(o, j, ahead);
    move_tail<Item>(o, j, end);
  }
}

// The hardware's prefetcher alone does not keep a core's share of memory busy.
template <class Item, class O>
SPATTER_INLINE void prefetch_lists(const O& o, Index j) {
  constexpr Form kForm = Item::kForm;
  constexpr int kEntries = 64 / sizeof *o.gather;
  constexpr int kElements = 64 / sizeof *o.source;
#pragma GCC unroll 2
  for (int k = 0; k < Item::kBatch; k += kEntries) {
    if constexpr (kForm.nested) prefetch<1>(o.inner, j + k);
    if constexpr (kForm.gathers && !kForm.nested) prefetch<1>(o.gather, j + k);
    if constexpr (kForm.scatters && !kForm.nested) prefetch<1>(o.scatter, j + k);
  }
  if constexpr (!kForm.gathers) {
#pragma GCC unroll 2
    for (int k = 0; k < Item::kBatch; k += kElements) prefetch<1>(o.source, j + k);
  }
}

/// The way from an access to the one that the same thread makes `distance` accesses later. That may
/// lie in a later chunk, so a prefetch leads by as much whatever the size of the chunks.
class Lead {
 public:
  SPATTER_INLINE Lead(Index distance, const Share& share)
      : near_(distance / share.chunk * share.step + distance % share.chunk),
        far_(near_ + share.step - share.chunk),
        turn_(share.chunk - distance % share.chunk) {}

  /// From access `j` of the chunk at `begin`. It lowers `until` to where the answer changes.
  SPATTER_INLINE Index from(Index begin, Index j, Index& until) const {
    if (j - begin >= turn_) return far_;
    until = std::min(until, begin + turn_);
    return near_;
  }

 private:
  Index near_;
  Index far_;
  Index turn_;
};

template <class Item>
void along_list(const Operands& operands, const Span& span, const Share& share) {
  auto o = Item::Arrays::of(operands);
  o.source += span.source;
  o.target += span.target;
  const auto [first, chunk, step, end, parts, prefetch] = share;
  if constexpr (!Item::kPrefetchesLists) {
    for (Index begin = first; begin < end; begin += step)
      move_range<Item>(o, begin, std::min(end, begin + chunk), {});
  } else {
    const Lead lists(kListDistance, share);
    const Lead sparse(prefetch.distance, share);
    for (Index begin = first; begin < end; begin += step) {
      const Index stop = std::min(end, begin + chunk);
      const Index whole = stop - (stop - begin) % Item::kBatch;
      // Parts lie an odd number of half pages apart, so that they do not share cache sets.
      const Index part = parts > 1 ? (stop - begin) / parts / 512 * 512 - 256 : 0;
      Index j = begin;
      while (j < whole) {
        // One stretch with constant leads: all the parts side by side, or some of what they leave.
        Index until = whole;
        const Index list_lead = lists.from(begin, j, until);
        Lookahead ahead{prefetch.level, sparse.from(begin, j, until)};
        const bool in_parts = j == begin && part > 0;
        const Index length =
            in_parts ? part : (until - j + Item::kBatch - 1) / Item::kBatch * Item::kBatch;
        const Index reach = in_parts ? parts * part : length;
        if (j + reach + ahead.entries > end + kSpareEntries) ahead.entries = 0;
        for (Index start = j; start < j + length; start += Item::kBatch) {
          Index at = start;
          do {
            prefetch_lists<Item>(o, at + list_lead);
            Item::move(o, at, ahead);
          } while ((at += length) < j + reach);
        }
        j += reach;
      }
      move_tail<Item>(o, j, stop);
    }
  }
}

/// How far a replay's prefetches lead its accesses: whole cycles of its deltas, that cover
/// `repeats` and a page. Where neighbours share lines, 64 elements alone are too few misses.
inline Index cells_ahead(const Walk& walk, Index repeats, Index page) {
  if (walk.shift == 0) return 0;
  const Index shift = std::abs(walk.shift);
  return walk.shift *
         std::max((repeats + walk.period - 1) / walk.period, (page + shift - 1) / shift);
}

// With `held` indices (the gather's, then the scatter's), one work item is the whole list, and the
// bases step evenly. They are values, not an array, so that they stay in registers.
template <class Item, class... Held>
SPATTER_INLINE void replay_chunks(const typename Item::Arrays base, const Replay replay,
                                  const Share share, Held... held) {
  constexpr Form kForm = Item::kForm;
  constexpr bool kWhole = sizeof...(Held) > 0;
  constexpr Index kPage = 4096 / sizeof *base.source;
  constexpr Index kShortList = 256;
  Lookahead ahead{share.prefetch.level, std::min(share.prefetch.distance, kSpareEntries)};
  if (kWhole || replay.length <= kShortList) {
    const Index repeats = (share.prefetch.distance + replay.length - 1) / replay.length;
    ahead = {ahead.level, 0, cells_ahead(replay.source, repeats, kPage),
             cells_ahead(replay.target, repeats, kPage)};
  }
  for (Index first = share.first; first < share.end; first += share.step) {
    Cursor<kForm.gathers> source(replay.source, first);
    Cursor<kForm.scatters> target(replay.target, first);
    for (Index left = std::min(share.chunk, share.end - first); left > 0; --left) {
      auto o = base;
      o.source += source.template next<kWhole>();
      o.target += target.template next<kWhole>();
      if constexpr (kWhole) {
        // Hides the pointers' history, or the compiler keeps a running pointer for each index.
        if constexpr (kForm.gathers) asm("" : "+r"(o.source));
        if constexpr (kForm.scatters) asm("" : "+r"(o.target));
        const Index lists[] = {held...};
        Item::move(Typed<typename Item::Element, Index>{o.target, o.source, lists,
                                                        lists + Item::kBatch, nullptr},
                   0, ahead);
      } else {
        move_range<Item>(o, 0, replay.length, ahead);
      }
      keep_repeat();
    }
  }
}

template <class Item, std::size_t... J>
[[gnu::noinline]] void replay_held(const typename Item::Arrays& o, const Replay& replay,
                                   const Share& share, std::index_sequence<J...> /*list*/) {
  replay_chunks<Item>(o, replay, share, source_at<Item::kForm>(o, J)...,
                      target_at<Item::kForm>(o, J)...);
}

template <class Item>
void along_repeats(const Operands& operands, const Replay& replay, const Share& share) {
  auto o = Item::Arrays::of(operands);
  o.target += replay.own_target;
  if constexpr (Item::kHoldsList) {
    if (replay.length == Item::kBatch && replay.source.period == 1 && replay.target.period == 1)
      return replay_held<Item>(o, replay, share, std::make_index_sequence<Item::kBatch>());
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

/// The batch that is compiled for `wanted`. Where the instructions matter little (atomics, and
/// types other than Spatter's own), there are two, which a work item goes round.
template <class Element, class Entry>
constexpr int compiled_batch(Form form, int wanted) {
  const bool is_atomic =
      form.operation == Operation::kAtomicAdd || form.operation == Operation::kExchange;
  if (sizeof(Element) == 8 && sizeof(Entry) == 8 && !is_atomic) return wanted;
  return wanted < 8 ? 1 : 8;
}

template <template <Form, class, class, int> class Item, class Element, class Entry,
          std::size_t... Cell>
Loops look_up(const LoopKey& key, std::index_sequence<Cell...> /*cells*/) {
  constexpr std::size_t kRow = kBatches.size();
  static constexpr Loops kTable[] = {loops_of<
      Item<kForms[Cell / kRow], Element, Entry,
           compiled_batch<Element, Entry>(kForms[Cell / kRow], kBatches[Cell % kRow])>>()...};
  return kTable[key.form * kRow + key.batch];
}

template <template <Form, class, class, int> class Item>
Loops look_up(const LoopKey& key) {
  constexpr auto kCells = std::make_index_sequence<kForms.size() * kBatches.size()>();
  if (key.shape.element_bytes == 8) {
    return key.shape.index_bytes == 8 ? look_up<Item, double, Index>(key, kCells)
                                      : look_up<Item, double, std::int32_t>(key, kCells);
  }
  return key.shape.index_bytes == 8 ? look_up<Item, float, Index>(key, kCells)
                                    : look_up<Item, float, std::int32_t>(key, kCells);
}

/// What a work item declares, unless it says otherwise.
template <Form F, class T, class Entry, int Batch>
struct ItemTraits {
  using Element = T;
  using Arrays = Typed<T, Entry>;
  static constexpr Form kForm = F;
  static constexpr int kBatch = Batch;
  static constexpr bool kExists = F.operation != Operation::kSum;
  static constexpr bool kReplays = true;
  static constexpr bool kStreams = false;
  static constexpr bool kHoldsList = false;
  static constexpr bool kPrefetchesLists = true;
};
