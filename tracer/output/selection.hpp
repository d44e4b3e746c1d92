#pragma once

#include <vector>

#include "tracer/loops/loops.hpp"

namespace spatter::tracer {

/// Ranks the loops, and the entries of each, by their time and then by their accesses. Keeps `top`
/// entries, and returns how many were left out.
Word keep_busiest(std::vector<Loop>& loops, Word top);

}  // namespace spatter::tracer
