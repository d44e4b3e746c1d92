#pragma once

#include <span>
#include <stdexcept>

#include "kernels/backend.hpp"

namespace spatter {

/// A target does not hold what the kernel's formula says.
class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Checks every workset after `passes` passes with `tuning`, which began at workset 0 on poisoned
/// targets. It shares no loop with the kernels, and runs on `cpus`. Throws WrongResult.
void check(const Job& job, Workload& workload, const Tuning& tuning, Index passes,
           std::span<const int> cpus);

}  // namespace spatter
