// Rows of one element, a batch at a time. There is no include guard: this is included inside a
// namespace, after loops.hpp, once for each instruction set.
//
// An Item<form, element, entry, batch> has `kExists`, and `move(arrays, j, lookahead)` for accesses
// [j, j + batch).

template <Form F, bool Streams = false, class O>
SPATTER_INLINE void move_one(const O& o, Index j) {
  store<F.operation, Streams>(o.target[target_at<F>(o, j)], o.source[source_at<F>(o, j)]);
}

template <int Batch, class T>
SPATTER_INLINE void prefetch_batch(const T* array, Index j) {
  prefetch<1>(array, j * sizeof(T));
  if constexpr (Batch * sizeof(T) > 64) prefetch<1>(array, j * sizeof(T) + 64);
}

template <class Item, class O>
SPATTER_INLINE void prefetch_in_order(const O& o, Index j) {
  constexpr Form kForm = Item::kForm;
  if constexpr (kForm.nested) prefetch_batch<Item::kBatch>(o.inner, j);
  if constexpr (kForm.gathers && !kForm.nested) prefetch_batch<Item::kBatch>(o.gather, j);
  if constexpr (kForm.scatters && !kForm.nested) prefetch_batch<Item::kBatch>(o.scatter, j);
  if constexpr (!kForm.gathers) prefetch_batch<Item::kBatch>(o.source, j);
}

template <class Item, class O>
SPATTER_INLINE void move_range(const O& o, Index j, Index end, const Lookahead& ahead) {
  if constexpr (requires { Item::move_range(o, j, end); }) {
    Item::move_range(o, j, end);
  } else {
    for (; j + Item::kBatch <= end; j += Item::kBatch) Item::move(o, j, ahead);
#pragma GCC unroll 1
    for (; j < end; ++j) move_one<Item::kForm, Item::kStreams>(o, j);
  }
}

template <class Item>
void move_elements(const Tile& tile) {
  auto o = tile.arrays.as<typename Item::Element, typename Item::Entry>();
  if constexpr (!Item::kForm.scatters) o.target -= tile.begin;
  const Lookahead ahead = tile.ahead;
  const Index end = tile.end;
  const Index length = end - tile.begin;
  const Index reach = tile.parts * length;
  Index j = tile.begin;
  for (; j + Item::kBatch <= end; j += Item::kBatch) {
    Index at = j;
    do {
      prefetch_in_order<Item>(o, at + ahead.in_order);
      Item::move(o, at, ahead);
    } while ((at += length) < j + reach);
  }
#pragma GCC unroll 1
  for (; j < end; ++j) move_one<Item::kForm, Item::kStreams>(o, j);
}

// With `held` indices (the gather's, then the scatter's), one work item is the whole list, and the
// bases step evenly. They are values, not an array, so that they stay in registers.
template <class Item, class... Held>
SPATTER_INLINE void replay_chunks(const typename Item::Arrays base, const Replay replay,
                                  const Share share, const Lookahead ahead, Held... held) {
  constexpr Form kForm = Item::kForm;
  constexpr bool kWhole = sizeof...(Held) > 0;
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
                                   const Share& share, const Lookahead& ahead,
                                   std::index_sequence<J...> /*list*/) {
  replay_chunks<Item>(o, replay, share, ahead, source_at<Item::kForm>(o, J)...,
                      target_at<Item::kForm>(o, J)...);
}

// A repeat of one field can take a few cycles, so the loop over repeats is compiled into it.
template <class Item>
void elements_along_repeats(const Operands& operands, const Replay& replay, const Share& share) {
  const Lookahead ahead = replay_lookahead(operands.shape, replay, share, Item::kForm.nested);
  auto o = Item::Arrays::of(operands);
  o.target += replay.own_target;
  if constexpr (Item::kHoldsList) {
    if (replay.length == Item::kBatch && replay.source.period == 1 && replay.target.period == 1)
      return replay_held<Item>(o, replay, share, ahead, std::make_index_sequence<Item::kBatch>());
  }
  replay_chunks<Item>(o, replay, share, ahead);
}

template <class Item>
constexpr Loops loops_of() {
  Loops loops{.takes_parts = true, .replays = Item::kReplays};
  if constexpr (Item::kExists && Item::kIsTiled) loops.move = move_elements<Item>;
  if constexpr (Item::kExists && !Item::kIsTiled) loops.along_list = Item::along_list;
  if constexpr (Item::kExists && Item::kReplays) loops.along_repeats = elements_along_repeats<Item>;
  return loops;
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
template <Form F, class T, class Listed, int Batch>
struct ItemTraits {
  using Element = T;
  using Entry = Listed;
  using Arrays = Typed<T, Entry>;
  static constexpr Form kForm = F;
  static constexpr int kBatch = Batch;
  static constexpr bool kExists = !F.counts;
  static constexpr bool kReplays = true;
  static constexpr bool kStreams = false;
  static constexpr bool kHoldsList = false;
  static constexpr bool kIsTiled = true;
};
