#include "harness/explain/locality.hpp"

#include <fmt/format.h>

#include "patterns/reorder/reuse.hpp"

namespace spatter::explain {
namespace {

// Hardware prefetchers follow some dozens of streams, each within 4 KiB.
constexpr Index kStreamBytes = 4096;
constexpr Index kStreamsForAnArray = 16;

std::vector<CacheLevel> caches_of(const Subject& subject, const Topology& topology) {
  if (subject.device.is_host)
    return topology.cache_levels(topology.cpus_for(static_cast<int>(subject.workers())));
  if (subject.device.cache_bytes == 0) return {};
  return {{2, subject.device.cache_bytes, 1}};
}

}  // namespace

Locality locality_of(const Subject& subject, const Host& host) {
  const Pattern& pattern = subject.pattern();
  const Shape& shape = pattern.shape;
  const Index line = subject.device.fetch_bytes();
  const LineBytes& lines = subject.plan.fetched;
  const Index indexed = (pattern.gather ? lines.source : 0) + (pattern.scatter ? lines.target : 0);
  Locality found;
  found.accesses = pattern.elements();
  found.footprint = lines.total();
  for (const auto* side : {&pattern.gather, &pattern.scatter}) {
    const Index rows = *side ? groups_touched(**side, pattern.count, 1) : 0;
    found.distinct = std::max(found.distinct, rows);
    found.line_use +=
        static_cast<double>(rows * shape.row_bytes() * shape.fields) / static_cast<double>(indexed);
  }

  const auto each = [&](Index bytes) {
    return static_cast<double>(bytes) / static_cast<double>(found.accesses);
  };
  const double streamed = each(found.footprint - indexed);
  const auto level = [&](std::string name, const LruCache& cache) {
    const Reuse reuse = reuse_in(pattern, cache, streamed);
    const Index bytes = cache.bytes * cache.instances;
    return Locality::Level{std::move(name), bytes, reuse.hit_share,
                           reuse.missed_bytes + (found.footprint > bytes ? streamed : 0)};
  };
  for (const auto& [number, bytes, instances] : caches_of(subject, host.topology)) {
    Locality::Level next = level(fmt::format("L{}", number), {bytes, line, instances});
    // What stays in a thread's own cache never reaches a shared one.
    if (!found.caches.empty()) {
      next.hit_share = std::max(next.hit_share, found.caches.back().hit_share);
      next.missed_bytes = std::min(next.missed_bytes, found.caches.back().missed_bytes);
    }
    found.caches.push_back(next);
  }
  const std::vector<Locality::Level> known =
      found.caches.empty() ? std::vector{level({}, {Index{4} << 20, line})} : found.caches;
  found.memory_bytes = known.back().missed_bytes;
  found.far_bytes = known[known.size() - std::min<std::size_t>(known.size(), 2)].missed_bytes;

  const int workers = static_cast<int>(subject.workers());
  const Index arrays = shape.fields * (pattern.gather && pattern.scatter ? 2 : 1);
  const auto stream = static_cast<double>(round_up(shape.row_bytes(), kStreamBytes));
  const LruCache streams{kStreamsForAnArray * arrays * kStreamBytes, kStreamBytes, workers};
  found.scattered_lines = std::min(reuse_in(pattern, streams, 0).missed_bytes / stream,
                                   found.far_bytes / static_cast<double>(line));
  return found;
}

}  // namespace spatter::explain
