#include "kernels/openmp/loops.hpp"
#include "kernels/openmp/openmp_backend.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/simd_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/openmp/loops_inl.hpp"

// The CPU's gather and scatter instructions, where it has them.
template <Form F, int Vec, bool Streams>
struct Simd : ItemTraits<F, Vec> {
  static constexpr bool kStreams = Streams;
  static constexpr bool kReplays = !Streams;
  static constexpr bool kExists =
      Streams ? !F.scatters : F.operation == Operation::kAssign || F.operation == Operation::kAdd;
  using Values = hn::CappedTag<double, Vec>;
  using Indices = hn::RebindToSigned<Values>;

  SPATTER_INLINE static void move(const Operands& o, Index j, const Lookahead& /*ahead*/) {
    const auto lanes = static_cast<Index>(hn::Lanes(Values()));
    for (Index k = 0; k < Vec; k += lanes) put(o, j + k, get(o, j + k));
  }

  SPATTER_INLINE static hn::Vec<Indices> indices(const Index* list, const Operands& o, Index j) {
    if constexpr (F.nested)
      return hn::GatherIndex(Indices(), list, hn::LoadU(Indices(), o.inner + j));
    return hn::LoadU(Indices(), list + j);
  }

  SPATTER_INLINE static hn::Vec<Values> get(const Operands& o, Index j) {
    if constexpr (F.gathers) return hn::GatherIndex(Values(), o.source, indices(o.gather, o, j));
    return hn::LoadU(Values(), o.source + j);
  }

  SPATTER_INLINE static void put(const Operands& o, Index j, hn::Vec<Values> values) {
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

template <Form F, int Vec>
using Cached = Simd<F, Vec, false>;
template <Form F, int Vec>
using Streaming = Simd<F, Vec, true>;

const LoopTable* simd_table(bool streams) { return streams ? &kTable<Streaming> : &kTable<Cached>; }

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(simd_table);

const LoopTable& simd_loops() { return *HWY_DYNAMIC_DISPATCH(simd_table)(false); }
const LoopTable& simd_stream_loops() { return *HWY_DYNAMIC_DISPATCH(simd_table)(true); }

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const auto target : hwy::SupportedAndGeneratedTargets())
    names.emplace_back(hwy::TargetName(target));
  return names;
}

void use_simd_target(std::string_view name) {
  hwy::SetSupportedTargetsForTest(0);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    if (name == hwy::TargetName(target)) hwy::SetSupportedTargetsForTest(target);
  }
}

}  // namespace spatter
#endif
