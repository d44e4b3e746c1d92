#include "profiler/counts/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "profiler/counts/places.hpp"
#include "profiler/ptx/warp.hpp"
#include "text/text.hpp"

namespace spatter::profiler {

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
  const std::size_t count = footprint.cost.actual;
  Site& site = kernel_->sites[&request.instruction - kernel_->program->code.data()];
  site.access = request.access;
  site.element_bytes = request.element_bytes;
  site.sectors.add(footprint.cost);
  launch_.global.add(request, footprint.cost);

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
    if (kernel.sites[i].sectors.cost.requests > 0)
      used.emplace_back(kernel.program->code[i].statement->name.data(), i);
  }
  std::sort(used.begin(), used.end());
  for (const auto& [text, i] : used) {
    const Site& site = kernel.sites[i];
    AccessProfile access{place_of(*kernel.program, kernel.program->code[i], profile.launched_at),
                         site.access,
                         {},
                         site.sectors.cost,
                         site.sectors.is_uncoalesced()};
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
