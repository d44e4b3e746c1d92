#pragma once

#include "harness/cases/case.hpp"

namespace spatter {

/// This rank's part of a case, sized to the device.
struct Plan {
  Job job;
  Pattern accesses = {};  ///< the job's, before they were dealt out to threads
  Traffic traffic = {};
  LineBytes fetched = {};   ///< the traffic's lines, in units of Device::fetch_bytes()
  Index cache_bytes = 0;    ///< of the last level, that the job's workers have or are assumed to
  bool compressed = false;  ///< its pages were renumbered to make it fit
};

/// What is taken for a last-level cache of unknown size: as much as any GPU has.
inline constexpr Index kAssumedCache = Index{256} << 20;

inline Index cache_or_assumed(const Device& device) {
  return device.cache_bytes > 0 ? device.cache_bytes : kAssumedCache;
}

/// For `c` with each of `allocators`. Allocates no buffers. Throws Skip if the case cannot run on
/// this backend, or NoRoom.
Plan plan_for(const Case& c, const std::vector<const Allocator*>& allocators, Backend& backend,
              const Host& host, bool may_compress);

}  // namespace spatter
