#pragma once

#include "kernels/family.hpp"

// p = next[p]. The job's pattern has the elements of `next` for its length, and the chains of each
// worker for its count. A pass takes each chain on from where the last one left it, so that a cycle
// too long for one pass is never cached:
//
//   p = ends[chain] < 0 ? starts[chain] : ends[chain];       poison is negative
//   `steps` times: p = next[p];
//   ends[chain] = p;
namespace spatter {

enum ChaseOperand : std::size_t { kNext, kStarts, kEnds };

inline constexpr Index kMostChains = Index{1} << 20;
/// A CPU thread keeps its chains' places in its L1.
inline constexpr Index kMostChainsOnACore = 1024;

/// The size of a job. Worker w has the chains from w x chains_each on.
struct Chase {
  explicit Chase(const Job& job);

  Index chains() const { return workers * chains_each; }

  Index spacing;  ///< elements from one cell to the next: a line
  Index cells;
  Index workers;
  Index chains_each;
  Index steps;  ///< of each chain in a pass
};

/// Throws Skip if a CPU thread cannot follow so many chains.
void require_few_chains(const Chase& chase);

/// On a GPU each chain has a thread. A warp waits for its slowest load, so groups are as small as
/// lets all be resident.
Index chains_in_a_group(const Chase& chase, Index multiprocessors);

}  // namespace spatter
