#pragma once

#include "benchmarks/cases/case.hpp"
#include "kernels/backend.hpp"
#include "patterns/traffic.hpp"
#include "platform/ranks.hpp"

namespace spatter {

/// This rank's part of a case, sized to the device.
struct Plan {
  Job job;
  Index bytes_moved = 0;
  Index index_bytes = 0;
  LineBytes lines = {};
  bool compressed = false;  ///< its pages were renumbered to make it fit
};

/// What is taken for a last-level cache of unknown size.
inline constexpr Index kAssumedCache = Index{64} << 20;

/// Allocates no buffers. Throws Skip if the case cannot run on this backend.
Plan plan_for(const Case& c, Backend& backend, const Ranks& ranks);

}  // namespace spatter
