#pragma once

#include <set>
#include <vector>

#include "tracer/loops/entries.hpp"

namespace spatter::tracer {

/// A loop of the source, with at least one entry.
struct Loop {
  std::vector<Entry> entries;
  std::set<const Facts*> sites;  ///< its entries', and all others that run in it
  Word accesses = 0;             ///< of its entries
  double seconds = 0;            ///< of the whole run of the usual build
};

/// Adds to `left_out` the accesses that are in no loop of their own.
std::vector<Loop> loops_of(const Analysis& analysis, LeftOut& left_out);

}  // namespace spatter::tracer
