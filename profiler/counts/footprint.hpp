#pragma once

// What one request touches, and what it costs.

#include <algorithm>
#include <cstdint>

#include "profiler/counts/profile.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::profiler {

/// The most lanes of an atomic request that share one address; 0 for any other request.
unsigned atomic_rounds_of(const ptx::Request& request);

/// Of a request to global memory. An access is aligned and at most 32 bytes wide, so it has one
/// sector.
struct Footprint {
  explicit Footprint(const ptx::Request& request);

  Cost cost;
  ptx::Lanes sectors;  ///< The first `cost.actual`: distinct, and in order.
};

/// The requests that one instruction has made of global memory.
struct SectorTally {
  Cost cost;
  std::uint64_t uncoalesced_sectors = 0;

  void add(const Cost& request) {
    cost += request;
    // A request that is only out of step with the sectors takes one more than the ideal.
    if (request.excess() >= std::max<std::uint64_t>(request.ideal, 2))
      uncoalesced_sectors += request.actual;
  }
  bool is_uncoalesced() const { return 2 * uncoalesced_sectors >= cost.actual; }
};

}  // namespace spatter::profiler
