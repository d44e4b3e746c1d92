#pragma once

#include "kernels/backend.hpp"

namespace spatter {

/// The job's arrays on this backend. Throws Skip or NoRoom if it cannot run there. Allocates
/// nothing.
Layout layout_on(Backend& backend, const Job& job);

/// The buffers of one job, filled and ready to run in each of its placements.
class Workload {
 public:
  /// The job has been surveyed.
  Workload(Backend& backend, Job job);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  const Job& job() const { return job_; }
  const Layout& layout() const { return layout_; }
  const Memory& memory() const { return *memory_; }
  Passes& passes(std::size_t placement) const { return *passes_[placement]; }

  /// Fills the placement's targets, and the guards around them, with poison.
  void poison(std::size_t placement);
  /// Checks every workset after `passes` passes, which began at workset 0 on poisoned targets, and
  /// came to none more than CheckedPasses::kMost times. Throws WrongResult.
  void check(std::size_t placement, const Tuning& tuning, Index passes, std::span<const int> cpus);

 private:
  Arrays arrays(std::size_t placement) const { return {*memory_, layout_, placement}; }
  template <class Extent>
  void poison_targets(const Extent& extent);

  Job job_;
  Layout layout_;
  std::unique_ptr<Memory> memory_;
  std::vector<std::unique_ptr<Passes>> passes_;
};

}  // namespace spatter
