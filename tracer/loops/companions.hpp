#pragma once

#include <vector>

#include "tracer/loops/analysis.hpp"

namespace spatter::tracer {

/// A site that runs in the same loop as a trail, or once for each run of that loop. Its rates are
/// for each of the trail's iterations.
struct Companion {
  const Facts* facts;
  double turns;  ///< iterations in which it ran
  double moves;  ///< those in which it began at another address than in its turn before
  double accesses;
};

/// From the trail's first iterations. `width` is that of its rows, which an inner loop may go over.
std::vector<Companion> companions_of(const Trail& trail, Word width, const std::vector<Facts>& all);

}  // namespace spatter::tracer
