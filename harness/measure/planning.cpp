#include "harness/measure/planning.hpp"

#include <fmt/format.h>

#include "harness/measure/all_ranks.hpp"
#include "kernels/workload.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Index kMostDefaultWorksets = 1024;

// Strong scaling gives each rank a contiguous slice of the list.
Pattern pattern_for_rank(Case c) {
  const Index ranks = world().size();
  if (c.text("scaling") != "strong" || ranks == 1) return c.pattern();
  if (!c.user && !c.benchmark->has("elements"))
    throw Skip(
        fmt::format("a {} is not split among ranks; use weak scaling", c.benchmark->pattern));
  const Pattern pattern = c.pattern();
  const Index length = pattern.length;
  if (length < ranks)
    throw Skip(fmt::format("its {} elements cannot be split among {} ranks", length, ranks));
  const auto start = [&](Index rank) {
    return rank * (length / ranks) + std::min(rank, length % ranks);
  };
  if (c.user) return slice_of(pattern, start(world().rank()), start(world().rank() + 1));
  c.set("elements", std::to_string(start(world().rank() + 1) - start(world().rank())));
  return c.pattern();
}

// A trace holds the application's own addresses, which may lie terabytes apart.
bool compress_to_fit(Job& job, Backend& backend) {
  Job smaller = job;
  smaller.pattern = without_unused_pages(job.pattern);
  // Renumbering changes what is measured, so it is not done for a small gain.
  const bool shrank =
      std::ranges::any_of(std::array{&Pattern::gather, &Pattern::scatter}, [&](auto side) {
        const Index count = job.pattern.count;
        return job.pattern.*side && extent_of(*(smaller.pattern.*side), count) <
                                        extent_of(*(job.pattern.*side), count) / 2;
      });
  if (!shrank || refusal_of([&] { layout_on(backend, smaller); })) return false;
  job = smaller;
  return true;
}

// A dense target is left out: streaming stores would take it past the cache, and evict nothing.
Index worksets_for_cold_caches(const Plan& plan, Rotation rotation, Backend& backend) {
  constexpr Index kSmallCaches = 64;
  const Index cache = cache_or_assumed(backend.device());
  const LineBytes& lines = plan.traffic.lines;
  const Index each = lines.source + lines.indices + (plan.job.pattern.scatter ? lines.target : 0);
  const Index wanted = std::min(ceil_div(4 * cache, each), kMostDefaultWorksets);
  if (rotation == Rotation::kColdCaches) return wanted;
  return std::clamp<Index>(kSmallCaches * cache / layout_on(backend, plan.job).bytes(), 1, wanted);
}

}  // namespace

Plan plan_for(const Case& c, const std::vector<const Allocator*>& allocators, Backend& backend,
              const Host& host, bool may_compress) {
  const Device& device = backend.device();
  Plan plan{{.kernel = c.kernel,
             .pattern = pattern_for_rank(c),
             .counts_as_deck = c.user != nullptr,
             .placements = {},
             .worksets = std::max<Index>(c.number("worksets"), 1),
             .pages = c.pages(),
             .threads = c.threads(),
             .persist = c.get<ByteRange>("l2-persist")}};
  Job& job = plan.job;
  const abc::geometry banks = c.get<abc::geometry>("bank-geometry").value_or(device.banks);
  for (const Allocator* allocator : allocators)
    job.placements.push_back({allocator, banks, c.number("offset")});
  plan.cache_bytes = device.cache_bytes;
  if (job.threads > 0) {
    plan.cache_bytes =
        std::min(plan.cache_bytes, host.topology.cache_bytes(host.topology.cpus_for(job.threads)));
  }
  const int threads = job.threads > 0 ? job.threads : device.threads;
  job.adds = c.adds();
  if (job.adds != Adds::kAtomic && !c.backend_kind().can.set_threads)
    throw Skip(fmt::format("--adds={} is for OpenMP's threads", c.text("adds")));
  job.hardware = {threads > 0 ? threads : device.workers, device.line_bytes, plan.cache_bytes};
  if (device.cache_bytes == 0) plan.cache_bytes = kAssumedCache;
  try {
    layout_on(backend, job);
  } catch (const Skip&) {
    plan.compressed = may_compress && c.user && compress_to_fit(job, backend);
    if (!plan.compressed) throw;
  }
  const Family& family = job.kernel->family();
  plan.accesses = job.pattern;
  family.survey(job);
  plan.traffic = family.traffic(job, device.line_bytes, plan.cache_bytes);
  plan.fetched = device.fetch_bytes() == device.line_bytes
                     ? plan.traffic.lines
                     : family.traffic(job, device.fetch_bytes(), plan.cache_bytes).lines;
  if (c.number("worksets") == 0 && c.benchmark->rotation != Rotation::kNone) {
    job.worksets = worksets_for_cold_caches(plan, c.benchmark->rotation, backend);
    // The assumed cache is the largest there is, so a case is not lost for its sake.
    while (device.cache_bytes == 0 && job.worksets > 1 &&
           refusal_of([&] { layout_on(backend, job); }))
      job.worksets = job.worksets * 3 / 4;
  }
  layout_on(backend, job);
  return plan;
}

}  // namespace spatter
