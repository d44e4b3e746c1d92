#pragma once

#include "tracer/loops/companions.hpp"
#include "tracer/loops/entries.hpp"

namespace spatter::tracer {

/// An entry, and the sites that run beside its leader.
struct Context {
  Entry entry;
  std::vector<Companion> companions;
};

/// Tells a sum, a product or a chain from a gather, and a count from an add, by what else the loop
/// reads and writes. `loop` has the entries of one loop, busiest first.
void choose_kernels(std::vector<Context>& loop, const Analysis& analysis);

}  // namespace spatter::tracer
