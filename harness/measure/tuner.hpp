#pragma once

#include <functional>

#include "kernels/backend.hpp"

namespace spatter {

/// What a trial needs of the thing that it tunes.
struct Trial {
  /// Throws Skip if a tuning cannot run.
  std::function<void(const Tuning&)> require;
  /// Seconds for one sample.
  std::function<double(const Tuning&)> sample;
};

/// Picks the variant, its prefetches, `vec`, the parts and `block`, each by a race in which the
/// candidates take turns and the slow ones drop out. Its decisions depend on the samples alone, so
/// ranks that share the samples agree. Throws Skip if nothing can run.
Tuning tune(const Choices& choices, const Trial& trial);

/// The same for another placement of the arrays. It keeps `partners` unless another tuning clearly
/// wins, so that chance in a trial does not pass for a gain from the placement.
Tuning retune(const Tuning& partners, const Choices& choices, const Trial& trial);

}  // namespace spatter
