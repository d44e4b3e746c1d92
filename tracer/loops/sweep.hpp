#pragma once

#include <optional>
#include <vector>

#include "tracer/log/trace.hpp"

namespace spatter::tracer {

/// The first pass of a site's loop over its data, however many time steps repeat it.
struct Sweep {
  struct Part {
    Word end = 0;  ///< a time on the thread's clock, after its last access of the sweep
    bool is_whole = false;
  };
  std::vector<Part> parts;  ///< one for each of the site's logs
  /// Every thread or task moves upwards, so the order of the addresses is the order of the loop,
  /// whatever the schedule.
  bool ascends = false;
};

/// Looks at no more than about `most_accesses`.
Sweep first_sweep(const Site& site, Word most_accesses);

/// For a strided loop whose array lies elsewhere in the next time step, because it is allocated
/// anew or swapped with another. Its addresses need never repeat.
std::optional<Sweep> sweep_of_moving_array(const Site& site);

}  // namespace spatter::tracer
