#pragma once

#include "patterns/pattern.hpp"
#include "text/number.hpp"

// How threads divide a pattern; docs/architecture.md has a drawing.
namespace spatter {

/// Threads split the list where there are too few repeats to keep them evenly busy.
inline bool splits_list(const Pattern& pattern, Index threads) {
  const Index least_each = pattern.count < threads ? 8 : 1024;
  return pattern.count == 1 ||
         (pattern.count < 16 * threads && pattern.target_length() >= least_each * threads);
}

/// In rows. Each thread's dense target has pages of its own, out of reach of the others'
/// prefetchers.
inline Index dense_pitch(const Pattern& pattern) {
  return round_up(checked_multiply(pattern.target_length(), pattern.slots()),
                  ceil_div(4096, pattern.shape.row_bytes()));
}

}  // namespace spatter
