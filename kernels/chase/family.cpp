#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "kernels/chase/chase.hpp"
#include "patterns/cycle.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Index kCellBytes = sizeof(Index);
constexpr auto kKernels = std::to_array<Kernel>({{"Chase"}});

// Where the cycle fits the cache, each worker makes a lap, so that one pass warms its caches.
// Elsewhere the workers share a lap, or as much of it as empties the cache.
Index steps_of(const Chase& chase, const Hardware& hardware) {
  constexpr Index kLeastForAWorker = 1 << 15;
  constexpr Index kLeastForAChain = 256;
  constexpr Index kLeastCache = 32 << 20;
  const Index cached = std::max(hardware.cache_bytes, kLeastCache) / hardware.line_bytes;
  const Index each = chase.cells <= cached
                         ? chase.cells
                         : ceil_div(std::min(chase.cells, 2 * cached), chase.workers);
  Index steps =
      std::max(ceil_div(std::max(each, kLeastForAWorker), chase.chains_each), kLeastForAChain);
  // After whole laps the check could not tell that a chain had moved.
  while (std::gcd(steps, chase.cells) > 1) ++steps;
  return steps;
}

// Chains start evenly spaced, as do those of each worker. So none comes to a line sooner after
// another than a single chain would come back to it.
Index position_after(const Chase& chase, Index chain, Index passes) {
  const Index place = chain % chase.chains_each * chase.workers + chain / chase.chains_each;
  const Index start = place * (chase.cells / chase.chains()) +
                      place * (chase.cells % chase.chains()) / chase.chains();
  return chase.spacing * RandomCycle(chase.cells).cell_after(start + passes * chase.steps);
}

void upload_cycle(const Chase& chase, Memory& memory, const Region& next) {
  constexpr Index kPiece = 1 << 16;  // elements: whole lines
  const RandomCycle cycle(chase.cells);
  memory.fill(next, {});  // pieces alone would scatter the pages over NUMA nodes
  std::vector<Index> piece(std::min(kPiece, next.elements));
  for (Index begin = 0; begin < next.elements; begin += kPiece) {
    const Index end = std::min(begin + kPiece, next.elements);
    for (Index at = 0, cell = begin / chase.spacing; at < end - begin; at += chase.spacing)
      piece[at] = chase.spacing * cycle.next(cell++);
    memory.upload(next.part(begin, end), piece.data());
  }
}

class ChaseFamily final : public Family {
 public:
  ChaseFamily() : Family("chase", rows_of(kKernels), false) {}

  std::vector<ArraySpec> operands(const Job& job, const Split& /*widest*/) const override {
    const Chase chase(job);
    if (chase.chains_each > chase.cells) {
      throw Skip(fmt::format("{} chains need as many lines, and {} elements fill {}",
                             chase.chains_each, job.pattern.length, chase.cells));
    }
    return {{job.pattern.length, kCellBytes, ArraySpec::kIndices},
            {chase.chains(), kCellBytes, ArraySpec::kIndices},
            {chase.chains(), kCellBytes, ArraySpec::kWritten}};
  }

  Traffic traffic(const Job& job, Index line, Index cache_bytes) const override {
    const Chase chase(job);
    const Index steps = chase.chains() * chase.steps;
    return {.bytes_moved = kCellBytes * steps,
            .accesses = steps,
            .lines = {.source = line * std::min(steps, chase.cells)},
            .reuses_cache = line * chase.cells < 2 * cache_bytes};
  }

  void fill_sources(const Job& /*job*/, const Arrays& /*arrays*/) const override {}

  void upload_indices(const Job& job, const Arrays& arrays) const override {
    const Chase chase(job);
    std::vector<Index> starts(chase.chains());
    for (Index chain = 0; chain < chase.chains(); ++chain)
      starts[chain] = position_after(chase, chain, 0);
    for (Index workset = 0; workset < job.worksets; ++workset) {
      upload_cycle(chase, arrays.memory(), arrays.at(workset, kNext));
      arrays.memory().upload(arrays.at(workset, kStarts), starts.data());
    }
  }

  void check(const Job& job, const Arrays& arrays, const CheckedPasses& done) const override {
    const Chase chase(job);
    const TargetImage ends = arrays.memory().fetch(arrays.at(done.workset, kEnds), INT64_MAX);
    for (Index chain = 0; chain < chase.chains(); ++chain) {
      const Index held =
          std::exchange(*ends.find<Index>(chain), std::bit_cast<Index>(TargetImage::kTicked));
      const Index wanted = position_after(chase, chain, done.passes);
      if (held != wanted)
        throw WrongResult(fmt::format("chain {} ended at {}, not {}", chain, held, wanted));
    }
    ends.require_settled(done.cpus, "belongs to no chain, but was written");
  }
};

const ChaseFamily kFamily;

}  // namespace

Chase::Chase(const Job& job)
    : spacing(job.hardware.line_bytes / kCellBytes),
      cells(ceil_div(job.pattern.length, spacing)),
      workers(job.hardware.workers),
      chains_each(job.pattern.count),
      steps(steps_of(*this, job.hardware)) {}

void require_few_chains(const Chase& chase) {
  if (chase.chains_each > kMostChainsOnACore)
    throw Skip(fmt::format("a CPU thread follows at most {} chains", kMostChainsOnACore));
}

Index chains_in_a_group(const Chase& chase, Index multiprocessors) {
  constexpr Index kResidentGroups = 16;
  return std::min<Index>(ceil_div(chase.chains(), kResidentGroups * multiprocessors), 128);
}

}  // namespace spatter
