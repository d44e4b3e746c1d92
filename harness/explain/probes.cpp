#include "harness/explain/probes.hpp"

#include <numeric>

#include "harness/explain/changes.hpp"
#include "patterns/reorder/numbering.hpp"
#include "patterns/reorder/reuse.hpp"

namespace spatter::explain {
namespace {

constexpr Index kPage = 4096;

// One list for each side of the subject's kernel, played once.
Pattern lists_like(const Pattern& given, const IndexList& gather, const IndexList& scatter) {
  const auto side = [](const Side& own, const IndexList& list) {
    return Side{list, own.inner.empty() ? IndexList() : IndexList::strided(list.size(), 1, 0, 0)};
  };
  Pattern pattern{.length = std::max(gather.size(), scatter.size()),
                  .has_one_list = given.has_one_list};
  if (given.gather) pattern.gather = side(*given.gather, given.has_one_list ? scatter : gather);
  if (given.scatter) pattern.scatter = side(*given.scatter, scatter);
  return pattern;
}

// On a CPU a worker has one stretch of the list. On a GPU neighbouring accesses run side by side.
struct Workers {
  Index count;
  Index stretch;

  Index of(Index access) const { return access / stretch % count; }
};

// For each unit its place among the `most` that are written most often, of those that several
// workers write to; or -1.
std::vector<Index> rank_shared(const Numbering& units, const Workers& workers, Index most) {
  const Index distinct = std::ssize(units.values);
  std::vector<std::uint32_t> writes(distinct);
  std::vector<Index> writers(distinct);  // the only one, or -1
  for (Index j = 0; j < std::ssize(units.numbers); ++j) {
    const std::uint32_t unit = units.numbers[j];
    const Index worker = workers.of(j);
    writers[unit] = writes[unit]++ == 0 || writers[unit] == worker ? worker : -1;
  }
  std::vector<Index> shared;
  for (Index unit = 0; unit < distinct; ++unit) {
    if (writers[unit] < 0) shared.push_back(unit);
  }
  std::ranges::stable_sort(shared, std::greater(), [&](Index unit) { return writes[unit]; });
  std::vector<Index> ranks(distinct, -1);
  for (Index rank = 0; rank < std::min(most, std::ssize(shared)); ++rank)
    ranks[shared[rank]] = rank;
  return ranks;
}

}  // namespace

Case cached_probe(const Subject& subject) {
  const Shape& shape = subject.pattern().shape;
  const Index row = shape.row_bytes();
  // A thread's rows fill whole pages, out of reach of its neighbours' prefetchers.
  Index rows = row > kPage / 4 ? 4 : kPage / std::gcd(kPage, row);
  if (row % 64 != 0 && rows * row > 4 * kPage) rows = round_up(ceil_div(kPage, row), 16);
  if (!subject.device.is_host) {
    constexpr Index kLeastCache = 2 << 20;
    const Index room = std::max(subject.device.cache_bytes, kLeastCache) / 4;
    rows = std::clamp<Index>(room / (2 * row * shape.fields + 16), 1, subject.pattern().elements());
  }
  // Whole lines, since a repeated index would make adds atomic. Many fields must share the L1.
  const Index pitch = round_up(rows, ceil_div(64, row));
  const Index share = subject.device.is_host ? ceil_div(shape.fields, 3) : 1;
  rows = round_up(ceil_div(rows, share), ceil_div(64, row));
  const Index each = shape.bag * round_up(ceil_div(rows, shape.bag), ceil_div(64, row));
  std::vector<Index> list(each * subject.workers());
  for (Index j = 0; j < std::ssize(list); ++j) list[j] = j / each * pitch + j % each % rows;
  if (subject.plan.job.several_writers && list.size() > 1) list[1] = list[0];  // adds stay atomic
  const IndexList indices(std::move(list));
  Pattern probe = lists_like(subject.pattern(), indices, indices);
  if (!subject.pattern().offsets.empty()) {
    const Rows& given = subject.accesses.rows;
    std::vector<Index> offsets = {0};
    for (Index next = 0; offsets.back() < probe.length; next = (next + 1) % given.count())
      offsets.push_back(std::min(offsets.back() + std::min(given.size(next), each), probe.length));
    probe.offsets = IndexList(std::move(offsets));
  }
  return with_lists(subject, "cached", probe);
}

std::vector<Case> sharing_probes(const Subject& subject) {
  constexpr Index kMostAccesses = Index{1} << 22;
  constexpr Index kLinePair = 128;  // which many CPUs fetch together
  const Pattern& given = subject.pattern();
  const bool is_host = subject.device.is_host;
  if (!given.scatter || (is_host && subject.workers() == 1) ||
      subject.given.adds() != Adds::kAtomic)
    return {};
  const Index accesses = std::min(given.elements(), std::max(given.length, kMostAccesses));
  const Workers workers =
      is_host ? Workers{subject.workers(), ceil_div(accesses, subject.workers())} : Workers{64, 1};
  const std::vector<Index> rows = rows_reached(*given.scatter, given.count, accesses);
  const Index unit = ceil_div(kLinePair, given.shape.row_bytes());
  std::vector<Index> list(accesses);
  std::ranges::transform(rows, list.begin(), [&](Index row) { return row / unit; });
  const Numbering units = number_by_first_use(list);
  const Index room = is_host ? 2 << 20 : 32 << 10;
  const std::vector<Index> ranks = rank_shared(
      units, workers, ceil_div(room, unit * given.shape.row_bytes() * given.shape.fields));
  const Index moved = std::ranges::max(ranks) + 1;
  if (moved == 0) return {};

  const Index page = ceil_div(kPage, given.shape.row_bytes());
  const Index first = round_up(std::ranges::max(rows) + 1, page);
  const IndexList gather(given.gather && !given.has_one_list
                             ? rows_reached(*given.gather, given.count, accesses)
                             : std::vector<Index>());
  const auto probe = [&](const char* name, Index pitch) {
    for (Index j = 0; j < accesses; ++j) {
      const Index rank = ranks[units.numbers[j]];
      list[j] = rank < 0 ? rows[j] : first + workers.of(j) * pitch + rank * unit + rows[j] % unit;
    }
    return with_lists(subject, name, lists_like(given, gather, IndexList(list)));
  };
  return {probe("together", 0), probe("apart", round_up(moved * unit, page) + page)};
}

std::vector<Case> latency_probes(const Subject& subject) {
  const LineBytes& lines = subject.plan.traffic.lines;
  const Index bytes = (subject.pattern().gather ? lines.source : 0) +
                      (subject.pattern().scatter ? lines.target : 0);
  const Index elements = std::clamp<Index>(bytes / 8, 512, Index{1} << 27);
  const Kernel& chase = find_kernel("Chase");
  const auto has_it = [&](const Benchmark* b) { return b->kernels.front() == chase.name; };
  Case c{*std::ranges::find_if(all_benchmarks(), has_it), &chase, subject.given.backend};
  c.deck_threads = subject.given.threads();
  c.set("pages", subject.given.text("pages"));
  c.set("elements", std::to_string(elements));
  std::vector<Case> probes;
  for (const Index chains :
       {Index{1}, subject.device.is_host ? 32 : std::min<Index>(elements / 64, 1 << 17)}) {
    c.set("chains", std::to_string(chains));
    probes.push_back(c);
  }
  return probes;
}

}  // namespace spatter::explain
