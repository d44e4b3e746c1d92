#include "profiler/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patterns/text.hpp"
#include "profiler/kernel_names.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::profiler {
namespace {

// Puts the request's distinct addresses in order, and returns how many there are.
std::size_t distinct_addresses(const ptx::Request& request, ptx::Lanes& addresses) {
  std::size_t count = 0;
  std::uint64_t last = 0;
  bool in_order = true;
  ptx::for_each_lane(request.lanes, [&](unsigned lane) {
    const std::uint64_t address = request.addresses[lane];
    in_order &= address >= last;
    addresses[count] = address;
    count += address != last;
    last = address;
  });
  if (in_order) return count;
  std::sort(addresses.begin(), addresses.begin() + count);
  return std::unique(addresses.begin(), addresses.begin() + count) - addresses.begin();
}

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
  // An access is aligned and at most 32 bytes wide, so it lies in one sector.
  ptx::Lanes sectors;
  const std::size_t addresses = distinct_addresses(request, sectors);
  std::size_t count = 0;
  std::uint64_t last = 0;
  for (std::size_t i = 0; i < addresses; ++i) {
    const std::uint64_t sector = sectors[i] / kRegionBytes;
    sectors[count] = sector;
    count += sector != last;
    last = sector;
  }

  Site& site = kernel_->sites[&request.instruction - kernel_->program->code.data()];
  site.access = request.access;
  site.element_bytes = request.element_bytes;
  ++site.requests;
  site.sectors += count;
  site.ideal_sectors += (addresses * request.bytes + kRegionBytes - 1) / kRegionBytes;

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
