#include "profiler/counts/shared_recorder.hpp"

#include <algorithm>
#include <vector>

#include "profiler/counts/footprint.hpp"
#include "profiler/counts/places.hpp"
#include "profiler/ptx/warp.hpp"
#include "profiler/source/kernel_names.hpp"

namespace spatter::profiler {
namespace {

// Distinct requests that are kept for the search for a padding: for an instruction, and in all.
constexpr std::size_t kMostForOne = 4096;
constexpr std::size_t kMostKept = 1 << 16;

std::string array_name(std::string_view symbol) {
  const std::string name = demangled(symbol);
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

}  // namespace

Merge SharedRecorder::next_merge(const ptx::Request& request) {
  const std::vector<Merge>& merges = merges_[&request.instruction - program_.code.data()];
  if (merges.size() <= 1) return merges.empty() ? Merge() : merges[0];
  return merges[trips_[{&request.instruction, request.warp}]++ % merges.size()];
}

Cost SharedRecorder::add(const ptx::Request& request) {
  const Merge merge = next_merge(request);
  if (merge.role == Merge::Role::kAbsorbed) return {};
  const unsigned bytes = merge.role == Merge::Role::kLeads ? merge.bytes : request.bytes;
  LaneOffsets offsets;
  for (unsigned lane = 0; lane < ptx::kWarpSize; ++lane) {
    offsets[lane] = (request.lanes >> lane & 1) != 0
                        ? static_cast<std::uint32_t>(request.addresses[lane])
                        : kIdle;
  }
  const auto& arrays = program_.shared_arrays;
  const auto array_at = [&](std::uint32_t offset) {
    std::size_t found = 0;
    while (found + 1 < arrays.size() && arrays[found + 1].offset <= offset) ++found;
    return found;
  };
  const std::size_t array = array_at(offsets[std::countr_zero(request.lanes)]);

  Site& site = sites_[{&request.instruction, array, bytes}];
  Cost cost = wavefronts_of(offsets, bytes, request.access);
  cost.atomic_rounds = atomic_rounds_of(request);
  site.cost += cost;
  site.is_unsure |= merge.is_unsure;
  site.requests.bytes = bytes;
  site.requests.access = request.access;
  if (site.is_irregular || site.requests.counts[offsets]++ > 0) return cost;
  site.spans_arrays |= std::ranges::any_of(
      offsets, [&](std::uint32_t offset) { return offset != kIdle && array_at(offset) != array; });
  if (++kept_ > kMostKept || site.requests.counts.size() > kMostForOne) {
    site.is_irregular = true;
    kept_ -= site.requests.counts.size();
    site.requests.counts = {};
  }
  return cost;
}

void SharedRecorder::summarise(KernelProfile& kernel) const {
  struct Array {
    std::vector<const SharedRequests*> instructions;
    bool can_try_padding = true;
  };
  // Without a declaration, a kernel can still address dynamic shared memory from 0.
  const auto declared = [&](std::size_t array) {
    return program_.shared_arrays.empty() ? ptx::SharedArray{"shared", 0}
                                          : program_.shared_arrays[array];
  };
  std::map<std::size_t, Array> arrays;
  for (const auto& [key, site] : sites_) {
    const auto [instruction, array, bytes] = key;
    kernel.shared_accesses.push_back({place_of(program_, *instruction, kernel.launched_at),
                                      site.requests.access, array_name(declared(array).name),
                                      site.cost, bytes, site.is_unsure});
    arrays[array].instructions.push_back(&site.requests);
    arrays[array].can_try_padding &= !site.is_irregular && !site.is_unsure && !site.spans_arrays;
  }
  std::stable_sort(
      kernel.shared_accesses.begin(), kernel.shared_accesses.end(),
      [](const auto& a, const auto& b) { return a.place.ptx_line < b.place.ptx_line; });
  for (const auto& [number, array] : arrays) {
    if (!array.can_try_padding) continue;
    if (const auto padding = best_padding(array.instructions, declared(number).offset))
      kernel.paddings.emplace_back(array_name(declared(number).name), *padding);
  }
}

}  // namespace spatter::profiler
