#pragma once

#include "kernels/job.hpp"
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

/// Where threads split the repeats. With no `block` each has one chunk of them.
inline Split split_of_repeats(const Pattern& pattern, Index threads, const Tuning& tuning) {
  const Index items = ceil_div(pattern.target_length(), std::max<Index>(tuning.vec, 1));
  return {
      .workers = threads,
      .chunk = tuning.block > 0 ? ceil_div(tuning.block, items) : ceil_div(pattern.count, threads),
      .pitch = dense_pitch(pattern)};
}

}  // namespace spatter
