#include "benchmarks/measure/planning.hpp"

#include <fmt/format.h>

#include "benchmarks/measure/agreement.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

constexpr Index kWord = 8;
constexpr Index kMostDefaultWorksets = 1024;

// Strong scaling gives each rank a contiguous slice of the list.
Pattern pattern_for_rank(Case c, const Ranks& ranks) {
  if (!c.strong_scaling || ranks.size() == 1) return pattern_of(c);
  if (c.kernel->fields != nullptr && c.kernel->fields->on_grid)
    throw Skip("a grid is not split among ranks; use weak scaling");
  const Index length = pattern_of(c).length;
  if (length < ranks.size())
    throw Skip(fmt::format("its {} elements cannot be split among {} ranks", length, ranks.size()));
  const auto start = [&](Index rank) {
    return rank * (length / ranks.size()) + std::min(rank, length % ranks.size());
  };
  c.n = start(ranks.rank() + 1) - start(ranks.rank());
  Pattern pattern = pattern_of(c);
  if (!c.user) return pattern;
  pattern.length = c.n;
  for (auto* side : {&pattern.gather, &pattern.scatter}) {
    if (!*side) continue;
    IndexList& list = (*side)->inner.empty() ? (*side)->indices : (*side)->inner;
    const auto slice = list.values().subspan(start(ranks.rank()), pattern.length);
    list = IndexList({slice.begin(), slice.end()});
  }
  return pattern;
}

// A trace holds the application's own addresses, which may lie terabytes apart.
bool compress_to_fit(Job& job, Backend& backend) {
  Job smaller = job;
  bool shrank = false;
  for (auto* side : {&smaller.pattern.gather, &smaller.pattern.scatter}) {
    if (!*side) continue;
    const Index before = extent_of(**side, job.pattern.count);
    (*side)->indices = compress_pages((*side)->indices);
    // Renumbering changes what is measured, so it is not done for a small gain.
    shrank = shrank || extent_of(**side, job.pattern.count) < before / 2;
  }
  if (!shrank || refusal_of([&] { backend.require(smaller); })) return false;
  job = smaller;
  return true;
}

void count_fields(Plan& plan, Index line) {
  const FieldKernel& kernel = *plan.job.kernel->fields;
  const Index n = plan.job.pattern.length;
  const FieldRegion region = kernel.region(n);
  const Index inputs = kernel.inputs_for(plan.job.arrays);
  plan.bytes_moved = kWord * (inputs * kernel.reads(n) +
                              kernel.outputs * region.points() * (kernel.accumulates ? 2 : 1));
  // The rows are a pattern of their own: one long run, or a plane's rows replayed plane by plane.
  Index written_lines =
      (kWord * (region.first + region.row_length) - 1) / line - kWord * region.first / line + 1;
  const Index read_lines = ceil_div(kWord * region.elements, line);
  if (region.rows > 1) {
    std::vector<Index> plane;
    plane.reserve(region.rows * region.row_length);
    for (Index point = 0; point < region.rows * region.row_length; ++point) {
      plane.push_back(region.row_start(point / region.row_length) + point % region.row_length);
    }
    written_lines =
        groups_touched({.indices = IndexList(std::move(plane)), .deltas = {region.plane_pitch}},
                       region.planes, line / kWord);
  }
  plan.lines = {inputs * read_lines * line, kernel.outputs * written_lines * line};
}

// A dense target is left out: streaming stores would take it past the cache, and evict nothing.
Index worksets_for_cold_cache(const Plan& plan, Index cache_bytes) {
  const Index each =
      plan.lines.source + plan.lines.indices + (plan.job.pattern.scatter ? plan.lines.target : 0);
  return std::min(ceil_div(4 * (cache_bytes > 0 ? cache_bytes : kAssumedCache), each),
                  kMostDefaultWorksets);
}

}  // namespace

Plan plan_for(const Case& c, Backend& backend, const Ranks& ranks) {
  if (c.refusal) throw Skip(*c.refusal);
  const Device& device = backend.device();
  Plan plan{{.kernel = c.kernel,
             .pattern = pattern_for_rank(c, ranks),
             .arrays = c.arrays,
             .placement = {c.allocator, c.banks.value_or(device.banks), c.distance},
             .worksets = std::max<Index>(c.worksets, 1),
             .pages = c.pages,
             .threads = c.threads,
             .persist = c.persist}};
  Job& job = plan.job;
  if (const auto refusal = refusal_of([&] { backend.require(job); })) {
    plan.compressed = c.user && compress_to_fit(job, backend);
    if (!plan.compressed) throw Skip(*refusal);
  }
  if (c.kernel->fields != nullptr) {
    count_fields(plan, device.line_bytes);
    return plan;
  }
  job.several_writers = has_several_writers(job.pattern);
  plan.bytes_moved = job.pattern.elements() * (c.user ? c.kernel->deck_bytes : 2 * kWord);
  plan.index_bytes = index_bytes(job.pattern);
  plan.lines = line_bytes(job.pattern, device.line_bytes);
  if (!c.user && c.worksets == 0) job.worksets = worksets_for_cold_cache(plan, device.cache_bytes);
  backend.require(job);
  return plan;
}

}  // namespace spatter
