#include "profiler/counts/footprint.hpp"

#include <numeric>

namespace spatter::profiler {
namespace {

// The distinct addresses and sectors of a request.
struct Distinct {
  std::uint64_t addresses = 0;
  std::uint64_t sectors = 0;
};

// Returns the end of the addresses.
std::uint64_t* sort_addresses(const ptx::Request& request, ptx::Lanes& sorted) {
  auto* end = sorted.data();
  ptx::for_each_lane(request.lanes, [&](unsigned lane) { *end++ = request.addresses[lane]; });
  if (!std::is_sorted(sorted.data(), end)) std::sort(sorted.data(), end);
  return end;
}

// The usual request: a whole warp at one address, or at even steps that skip no sector.
std::optional<Distinct> take_dense(const ptx::Request& request, ptx::Lanes& sectors) {
  const ptx::Lanes& at = request.addresses;
  const std::uint64_t step = at[1] - at[0];
  if (request.lanes != ptx::kAllLanes || step > kRegionBytes) return {};
  std::uint64_t uneven = 0;
  for (unsigned lane = 1; lane < ptx::kWarpSize; ++lane) uneven |= at[lane] - at[lane - 1] - step;
  if (uneven != 0) return {};
  const std::uint64_t count = at.back() / kRegionBytes - at[0] / kRegionBytes + 1;
  std::iota(sectors.begin(), sectors.begin() + count, at[0] / kRegionBytes);
  return Distinct{step == 0 ? 1 : ptx::kWarpSize, count};
}

Distinct take_any(const ptx::Request& request, ptx::Lanes& sectors) {
  auto* const end = std::unique(sectors.data(), sort_addresses(request, sectors));
  const std::uint64_t addresses = end - sectors.data();
  for (std::size_t i = 0; i < addresses; ++i) sectors[i] /= kRegionBytes;
  return {addresses, static_cast<std::uint64_t>(std::unique(sectors.data(), end) - sectors.data())};
}

}  // namespace

unsigned atomic_rounds_of(const ptx::Request& request) {
  if (request.access != ptx::Access::kAtomic) return 0;
  ptx::Lanes sorted;
  const std::size_t count = sort_addresses(request, sorted) - sorted.data();
  unsigned most = 1;
  for (std::size_t i = 1; i < count; ++i) most += i >= most && sorted[i] == sorted[i - most];
  return most;
}

Footprint::Footprint(const ptx::Request& request) {
  const auto dense = take_dense(request, sectors);
  const Distinct distinct = dense ? *dense : take_any(request, sectors);
  cost = {1, distinct.sectors,
          (distinct.addresses * request.bytes + kRegionBytes - 1) / kRegionBytes,
          atomic_rounds_of(request)};
}

}  // namespace spatter::profiler
