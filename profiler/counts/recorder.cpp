#include "profiler/counts/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "profiler/counts/places.hpp"
#include "profiler/ptx/warp.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

// What one request touches. An access is aligned and at most 32 bytes wide, so it has one sector.
struct Footprint {
  std::size_t addresses = 0;  // Distinct ones.
  std::size_t count = 0;
  ptx::Lanes sectors;  // The first `count`: distinct, and in order.

  explicit Footprint(const ptx::Request& request) {
    if (!take_dense(request)) take_any(request);
  }

  // The usual request: a whole warp at one address, or at even steps that skip no sector.
  bool take_dense(const ptx::Request& request) {
    const ptx::Lanes& at = request.addresses;
    const std::uint64_t step = at[1] - at[0];
    if (request.lanes != ptx::kAllLanes || step > kRegionBytes) return false;
    std::uint64_t uneven = 0;
    for (unsigned lane = 1; lane < ptx::kWarpSize; ++lane) uneven |= at[lane] - at[lane - 1] - step;
    if (uneven != 0) return false;
    addresses = step == 0 ? 1 : ptx::kWarpSize;
    count = at.back() / kRegionBytes - at[0] / kRegionBytes + 1;
    std::iota(sectors.begin(), sectors.begin() + count, at[0] / kRegionBytes);
    return true;
  }

  void take_any(const ptx::Request& request) {
    auto* end = sectors.data();
    ptx::for_each_lane(request.lanes, [&](unsigned lane) { *end++ = request.addresses[lane]; });
    if (!std::is_sorted(sectors.data(), end)) std::sort(sectors.data(), end);
    end = std::unique(sectors.data(), end);
    addresses = end - sectors.data();
    for (std::size_t i = 0; i < addresses; ++i) sectors[i] /= kRegionBytes;
    count = std::unique(sectors.data(), end) - sectors.data();
  }
};

}  // namespace

void Recorder::begin(const ptx::Program& program, const SourcePlace& launched_at) {
  if (kernel_ != nullptr) kernel_->totals.metrics += launch_;
  launch_ = {};
  const auto known = std::find_if(kernels_.begin(), kernels_.end(), [&](const KernelSites& kernel) {
    return kernel.program == &program;
  });
  if (known != kernels_.end()) {
    kernel_ = &*known;
  } else {
    kernel_ = &kernels_.emplace_back(KernelSites{
        &program, std::vector<Site>(program.code.size()), {}, SharedRecorder(program), {}});
    kernel_->totals.symbol = program.kernel->name;
    kernel_->totals.launched_at = launched_at;
  }
  ++kernel_->totals.launches;
}

BufferVisits& Recorder::visits_of(Site& site, std::size_t buffer) {
  if (site.latest_visits != nullptr && site.latest_buffer == buffer) return *site.latest_visits;
  const auto visits =
      kernel_->visits
          .try_emplace(buffer, *memory_.find(ptx::buffer_address(buffer)), memory_.budget())
          .first;
  // A program may allocate anew for each of many launches, so the newest are looked at first.
  if (buffer > site.highest_buffer ||
      std::find(site.buffers.rbegin(), site.buffers.rend(), buffer) == site.buffers.rend()) {
    site.buffers.push_back(buffer);
    site.highest_buffer = std::max(site.highest_buffer, buffer);
  }
  site.latest_buffer = buffer;
  site.latest_visits = &visits->second;
  return visits->second;
}

void Recorder::on_request(const ptx::Request& request) {
  const Footprint footprint(request);
  const ptx::Lanes& sectors = footprint.sectors;
  const std::size_t count = footprint.count;
  Site& site = kernel_->sites[&request.instruction - kernel_->program->code.data()];
  site.access = request.access;
  site.element_bytes = request.element_bytes;
  const Cost cost{1, count,
                  (footprint.addresses * request.bytes + kRegionBytes - 1) / kRegionBytes};
  site.sectors += cost;
  launch_.global.add(request, cost);
  // A request that is only out of step with the sectors takes one more than the ideal.
  if (cost.excess() >= std::max<std::uint64_t>(cost.ideal, 2)) site.uncoalesced_sectors += count;

  const auto buffer_of = [&](std::size_t i) {
    return ptx::buffer_number(sectors[i] * kRegionBytes);
  };
  for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
    const std::size_t buffer = buffer_of(begin);
    while (end < count && buffer_of(end) == buffer) ++end;
    BufferVisits& visits = visits_of(site, buffer);
    const BufferVisits::Sectors part(sectors.data() + begin, end - begin);
    if (request.access == ptx::Access::kLoad) {
      visits.read(part, block_, request.warp, graph_);
    } else {
      visits.write(part);
    }
  }
}

void Recorder::on_shared_request(const ptx::Request& request) {
  launch_.shared.add(request, kernel_->shared.add(request));
}

unsigned Recorder::narrowest_read(const ptx::Buffer& buffer) const {
  unsigned narrowest = 0;
  for (const KernelSites& kernel : kernels_) {
    for (const Site& site : kernel.sites) {
      if (site.access == ptx::Access::kLoad && (narrowest == 0 || site.element_bytes < narrowest) &&
          std::count(site.buffers.begin(), site.buffers.end(), buffer.number()) > 0) {
        narrowest = site.element_bytes;
      }
    }
  }
  return narrowest;
}

KernelProfile Recorder::summarise(const KernelSites& kernel,
                                  const std::map<std::size_t, std::size_t>& places,
                                  const Settings& settings) const {
  KernelProfile profile = kernel.totals;
  if (&kernel == kernel_) profile.metrics += launch_;
  for (const auto& [number, visits] : kernel.visits) {
    BufferProfile buffer;
    const std::vector<Region> regions = BufferVisits::summarise(std::array{&visits}, buffer);
    profile.score.faar_regions += frequent_range(regions, settings.frequent_visits).size();
    profile.score.total_regions += regions.size();
  }
  // The code is not in the order of the text.
  std::vector<std::pair<const char*, std::size_t>> used;
  for (std::size_t i = 0; i < kernel.sites.size(); ++i) {
    if (kernel.sites[i].sectors.requests > 0)
      used.emplace_back(kernel.program->code[i].statement->name.data(), i);
  }
  std::sort(used.begin(), used.end());
  for (const auto& [text, i] : used) {
    const Site& site = kernel.sites[i];
    AccessProfile access{place_of(*kernel.program, kernel.program->code[i], profile.launched_at),
                         site.access,
                         {},
                         site.sectors,
                         2 * site.uncoalesced_sectors >= site.sectors.actual};
    for (const std::size_t buffer : site.buffers) access.buffers.push_back(places.at(buffer));
    profile.accesses.push_back(std::move(access));
  }
  kernel.shared.summarise(profile);
  return profile;
}

void Recorder::summarise(Profile& profile) const {
  std::map<std::size_t, std::vector<const BufferVisits*>> buffers;
  for (const KernelSites& kernel : kernels_) {
    for (const auto& [number, visits] : kernel.visits) buffers[number].push_back(&visits);
  }
  std::map<std::size_t, std::size_t> places;
  for (const auto& [number, visits] : buffers) {
    places[number] = profile.buffers.size();
    BufferProfile& buffer = profile.buffers.emplace_back();
    const std::vector<Region> regions = BufferVisits::summarise(visits, buffer);
    const Regions faar = frequent_range(regions, profile.settings.frequent_visits);
    buffer.score.faar_regions = faar.size();
    buffer.faar = bytes_of(faar);
    profile.score.faar_regions += faar.size();
    profile.score.total_regions += regions.size();
    profile.faar_bytes += buffer.faar.size();
    profile.visits += buffer.visits;

    const Regions part = best_part(faar, profile.settings.set_aside_bytes);
    if (reloads(part) > (profile.window ? profile.window->reloads_saved : 0)) {
      profile.window = Window{places[number], bytes_of(part), reloads(part)};
    }
    if (buffer.read.begin < 0) {
      profile.warnings.push_back(fmt::format(
          "{} is read below the address that the kernel is given, which is right only if that "
          "points into the middle of an allocation",
          in_quotes(buffer.name)));
    }
  }
  for (const KernelSites& kernel : kernels_) {
    profile.kernels.push_back(summarise(kernel, places, profile.settings));
    profile.metrics += profile.kernels.back().metrics;
  }
  for (const auto& [order, address] : graph_.points()) {
    const std::size_t number = ptx::buffer_number(address);
    profile.graph.push_back(
        {order, places[number], static_cast<std::int64_t>(address - ptx::buffer_address(number))});
  }
}

}  // namespace spatter::profiler
