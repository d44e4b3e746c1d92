#pragma once

#include "harness/explain/subject.hpp"

namespace spatter::explain {

/// What the indices alone say of a pattern on a device. Nothing here is timed.
struct Locality {
  struct Level {
    std::string name;
    Index bytes;          ///< of all its instances
    double hit_share;     ///< of the accesses to indexed arrays
    double missed_bytes;  ///< for each access, with those of the lists and dense arrays
  };

  Index accesses = 0;
  Index distinct = 0;  ///< rows of the indexed array; of two, the one that has more
  Index footprint = 0;
  double line_use = 0;        ///< the part of the indexed arrays' lines that a pass uses
  std::vector<Level> caches;  ///< from the nearest; empty if the device does not say

  // For each access: the bytes that come from memory, and those that come from beyond a core's own
  // caches. Of those, the lines on a page that was not just in use, which no prefetcher foresees.
  double memory_bytes = 0;
  double far_bytes = 0;
  double scattered_lines = 0;
};

Locality locality_of(const Subject& subject, const Host& host);

}  // namespace spatter::explain
