#include "profiler/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "patterns/text.hpp"
#include "profiler/kernel_names.hpp"
#include "profiler/ptx/warp.hpp"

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

Place place_of(const ptx::Program& program, const ptx::Instruction& instruction) {
  const ptx::Statement& statement = *instruction.statement;
  Place place{short_name(program.kernel->name), statement.spelling(), statement.line, {}, 0};
  const auto file = program.module->source_files.find(statement.source.file);
  if (file != program.module->source_files.end() && statement.source.line != 0) {
    place.source_file = file->second;
    place.source_line = statement.source.line;
  }
  return place;
}

void Recorder::begin(const ptx::Program& program) {
  for (KernelSites& kernel : kernels_) {
    kernel_ = &kernel;
    if (kernel.program == &program) return;
  }
  kernels_.push_back({&program, std::vector<Site>(program.code.size())});
  kernel_ = &kernels_.back();
}

BufferVisits& Recorder::visits_at(std::uint64_t address) {
  const std::size_t number = ptx::buffer_number(address);
  if (number >= buffers_.size()) buffers_.resize(number + 1);
  if (!buffers_[number]) {
    buffers_[number] = std::make_unique<BufferVisits>(*memory_.find(address), memory_.budget());
  }
  return *buffers_[number];
}

void Recorder::on_request(const ptx::Request& request) {
  const Footprint footprint(request);
  const ptx::Lanes& sectors = footprint.sectors;
  const std::size_t count = footprint.count;
  Site& site = kernel_->sites[&request.instruction - kernel_->program->code.data()];
  site.access = request.access;
  site.element_bytes = request.element_bytes;
  ++site.requests;
  site.sectors += count;
  site.ideal_sectors += (footprint.addresses * request.bytes + kRegionBytes - 1) / kRegionBytes;

  const auto buffer_of = [&](std::size_t i) {
    return ptx::buffer_number(sectors[i] * kRegionBytes);
  };
  for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
    const std::size_t buffer = buffer_of(begin);
    while (end < count && buffer_of(end) == buffer) ++end;
    if (std::find(site.buffers.begin(), site.buffers.end(), buffer) == site.buffers.end()) {
      site.buffers.push_back(buffer);
    }
    BufferVisits& visits = visits_at(sectors[begin] * kRegionBytes);
    const BufferVisits::Sectors part(sectors.data() + begin, end - begin);
    if (request.access == ptx::Access::kLoad) {
      visits.read(part, block_, request.warp, graph_);
    } else {
      visits.write(part);
    }
  }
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

void Recorder::summarise_accesses(Profile& profile, const std::vector<std::size_t>& places) const {
  for (const KernelSites& kernel : kernels_) {
    // The code is not in the order of the text.
    std::vector<std::pair<const char*, std::size_t>> used;
    for (std::size_t i = 0; i < kernel.sites.size(); ++i) {
      if (kernel.sites[i].requests > 0)
        used.emplace_back(kernel.program->code[i].statement->name.data(), i);
    }
    std::sort(used.begin(), used.end());
    for (const auto& [text, i] : used) {
      const Site& site = kernel.sites[i];
      AccessProfile access{place_of(*kernel.program, kernel.program->code[i]),
                           site.access,
                           {},
                           site.requests,
                           site.sectors,
                           site.ideal_sectors};
      for (const std::size_t buffer : site.buffers) access.buffers.push_back(places[buffer]);
      profile.accesses.push_back(std::move(access));
    }
  }
}

void Recorder::summarise(Profile& profile) const {
  std::vector<std::size_t> places(buffers_.size());
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    if (!buffers_[number]) continue;
    places[number] = profile.buffers.size();
    BufferProfile& buffer = profile.buffers.emplace_back();
    const std::vector<Region> regions = buffers_[number]->summarise(buffer);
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
  summarise_accesses(profile, places);
  for (const auto& [order, address] : graph_.points()) {
    const ptx::Buffer& buffer = *memory_.find(address);
    profile.graph.push_back(
        {order, places[buffer.number()], static_cast<std::int64_t>(address - buffer.address())});
  }
}

}  // namespace spatter::profiler
