#include "kernels/openmp/moves/loops.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/moves/simd_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/openmp/moves/elements_inl.hpp"

// The CPU's gather and scatter instructions, where it has them. Highway wants indices as wide as
// the elements: narrower ones are widened, and wider ones have no loop.
template <Form F, class T, class Entry, int Batch, bool Streams>
struct Simd : ItemTraits<F, T, Entry, Batch> {
  using Arrays = Typed<T, Entry>;
  static constexpr bool kStreams = Streams;
  static constexpr bool kReplays = !Streams;
  static constexpr bool kHasIndexType =
      sizeof(Entry) == 8 ? sizeof(T) == 8 : !F.nested && Batch > 1;
  static constexpr bool kExists =
      kHasIndexType &&
      (Streams ? !F.scatters && F.operation == Operation::kAssign
               : F.operation == Operation::kAssign || F.operation == Operation::kAdd);
  using Values = hn::CappedTag<T, Batch>;
  using Indices = hn::RebindToSigned<Values>;

  SPATTER_INLINE static void move(const Arrays& o, Index j, const Lookahead& /*ahead*/) {
    const auto lanes = static_cast<Index>(hn::Lanes(Values()));
#pragma GCC unroll 4
    for (Index k = 0; k < Batch; k += lanes) put(o, j + k, get(o, j + k));
  }

  SPATTER_INLINE static hn::Vec<Indices> indices(const Entry* list, const Arrays& o, Index j) {
    if constexpr (F.nested) {
      return hn::GatherIndex(Indices(), list, hn::LoadU(Indices(), o.inner + j));
    } else if constexpr (sizeof(Entry) < sizeof(T)) {
      return hn::PromoteTo(Indices(), hn::LoadU(hn::Rebind<Entry, Indices>(), list + j));
    } else {
      return hn::LoadU(Indices(), list + j);
    }
  }

  SPATTER_INLINE static hn::Vec<Values> get(const Arrays& o, Index j) {
    if constexpr (F.gathers) return hn::GatherIndex(Values(), o.source, indices(o.gather, o, j));
    return hn::LoadU(Values(), o.source + j);
  }

  SPATTER_INLINE static void put(const Arrays& o, Index j, hn::Vec<Values> values) {
    if constexpr (F.scatters) {
      const auto where = indices(o.scatter, o, j);
      if constexpr (F.operation == Operation::kAdd)
        values = hn::Add(values, hn::GatherIndex(Values(), o.target, where));
      hn::ScatterIndex(values, Values(), o.target, where);
    } else if constexpr (!Streams) {
      hn::StoreU(values, Values(), o.target + j);
    } else if constexpr (hn::MaxLanes(Values()) == 1) {
      stream(o.target + j, hn::GetLane(values));  // Highway would write a whole register
    } else {
      hn::Stream(values, Values(), o.target + j);
    }
  }
};

template <Form F, class T, class Entry, int Batch>
using Cached = Simd<F, T, Entry, Batch, false>;
template <Form F, class T, class Entry, int Batch>
using Streaming = Simd<F, T, Entry, Batch, true>;

Loops simd_loops_here(const LoopKey& key) {
  return key.streams ? look_up<Streaming>(key) : look_up<Cached>(key);
}

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(simd_loops_here);

Loops simd_loops(const LoopKey& key) { return HWY_DYNAMIC_DISPATCH(simd_loops_here)(key); }

}  // namespace spatter
#endif
