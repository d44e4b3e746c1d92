#include "kernels/openmp/moves/loops.hpp"

// t[p[j]] += 1. Adds may meet in a cell, so they stay in order.
namespace spatter {
namespace {

// With `IsOne` a row is one element, and a pass one field.
template <Operation Op, class T, class Entry, bool IsOne, bool Prefetches>
void count(const Operands& o, const Span& span, const Share& share) {
  const auto* const list = static_cast<const Entry*>(o.scatter);
  const Index width = IsOne ? 1 : o.shape.width;
  const int fields = IsOne ? 1 : o.shape.fields;
  const Index level = Prefetches ? share.level : kNoPrefetch;
  const Index ahead = std::clamp<Index>(accesses_ahead(o.shape, share) / fields, 1, kSpareEntries);
  std::array<T*, IsOne ? 1 : kMostFields> targets;
  for (int field = 0; field < fields; ++field)
    targets[field] = static_cast<T*>(o.target[field]) + span.target * width;
  for (Index begin = share.first; begin < share.end; begin += share.step) {
    for (Index j = begin, end = std::min(share.end, begin + share.chunk); j < end; ++j) {
      if constexpr (Prefetches) prefetch<1>(list + j, 1024);
      for (int field = 0; field < fields; ++field) {
        SPATTER_AT_LEVEL(level, {
          // Spare entries hold anything, so this arithmetic may wrap.
          prefetch<kLevel>(targets[field], std::uintptr_t{sizeof(T)} * width * list[j + ahead]);
        })
        for (Index k = 0; k < width; ++k) store<Op>(targets[field][list[j] * width + k], T{1});
      }
    }
  }
}

template <Operation Op, class T, class Entry>
AlongList loop_for(const LoopKey& key) {
  if (key.shape.is_one_element())
    return key.prefetches ? count<Op, T, Entry, true, true> : count<Op, T, Entry, true, false>;
  return key.prefetches ? count<Op, T, Entry, false, true> : count<Op, T, Entry, false, false>;
}

}  // namespace

Loops count_loops(const LoopKey& key) {
  return with_types(key.shape, [&]<class T, class Entry>(T /*element*/, Entry /*entry*/) {
    return Loops{.replays = !key.prefetches,
                 .along_list = kForms[key.form].operation == Operation::kAdd
                                   ? loop_for<Operation::kAdd, T, Entry>(key)
                                   : loop_for<Operation::kAtomicAdd, T, Entry>(key)};
  });
}

}  // namespace spatter
