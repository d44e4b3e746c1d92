#include "kernels/backend.hpp"

#include <fmt/format.h>

#include "patterns/reorder/reorder.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// What the host builds beside the buffers: generated lists, tables of bases, the traffic
// model's bit for each cell, and the five lists of dealing accesses out to their owners.
double bookkeeping_bytes(const Job& job) {
  const Pattern& pattern = job.pattern;
  double bytes =
      pattern.offsets.is_generated() ? 8.0 * static_cast<double>(pattern.offsets.size()) : 0;
  if (job.adds == Adds::kOwned && job.shares.empty())
    bytes +=
        40.0 * static_cast<double>(can_renumber(pattern) ? pattern.length : pattern.elements());
  for (const auto* optional : {&pattern.gather, &pattern.scatter}) {
    if (!*optional) continue;
    const Side& side = **optional;
    const bool generated = side.indices.is_generated();
    bytes +=
        8.0 * static_cast<double>((generated ? side.indices.size() : 0) + 2 * side.inner.size());
    bytes += 16.0 * static_cast<double>(bases_period(side, pattern.count));
    if (side.indices.stride() == 0)
      bytes += static_cast<double>(extent_of(side, pattern.count)) / 8;
  }
  return bytes;
}

}  // namespace

std::string Device::hardware() const {
  if (is_host) return "host";
  if (!uuid.empty()) return uuid;
  return pci_bus_id.empty() ? fmt::format("{} {}", name, number) : lower_case(pci_bus_id);
}

Device host_device(const Host& host) {
  return {.name = host.topology.cpu_model(),
          .is_host = true,
          .line_bytes = host.topology.line_bytes(),
          .cache_bytes = std::min(host.topology.cache_bytes(host.topology.cpus()),
                                  host.topology.machine_cache_bytes() / host.ranks_on_node),
          .banks = abc::geometry::host()};
}

void Resources::require_memory(const Job& job, Index buffer_bytes) {
  constexpr double kHeadroom = 48 << 20;
  constexpr double kPageTables = 1.0 / 512;
  const double needed =
      static_cast<double>(buffer_bytes) * (1 + kPageTables) + bookkeeping_bytes(job) + kHeadroom;
  if (needed <= static_cast<double>(host.memory().bytes)) return;
  pool.release();
  const MemoryLimit limit = host.memory();
  if (needed <= static_cast<double>(limit.bytes)) return;
  throw NoRoom(fmt::format("needs {} of memory{}, but {} leaves {}", format_bytes(needed),
                           job.worksets > 1 ? fmt::format(" for {} worksets", job.worksets) : "",
                           limit.cause, format_bytes(static_cast<double>(limit.bytes))));
}

}  // namespace spatter
