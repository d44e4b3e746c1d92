#pragma once

#include "harness/measure/planning.hpp"
#include "harness/measure/rounds.hpp"
#include "harness/results/case_result.hpp"
#include "kernels/workload.hpp"

namespace spatter {

/// The buffers of a group of cases, and their life cycle on every backend: allocate, fill, tune,
/// time, poison, check. Every rank makes the same calls, and gets the same Skip, Failure or
/// Interrupted.
class Experiment {
 public:
  /// `c` is any case of the group, and `allocators` are those of them all.
  Experiment(const Case& c, const std::vector<const Allocator*>& allocators, Backend& backend,
             const Host& host, bool may_compress = false);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  const Plan& plan() const { return plan_; }
  Index early_starts() const { return workload_->memory().early_starts(); }
  /// Adds the conditions, the huge pages and the digest of these buffers.
  void describe(CaseResult& result) const;

  /// Settles by trial what `c` leaves open. `partners` is the choice for the same case with another
  /// allocator, if there is one.
  Tuning tune(const Case& c, const std::optional<Tuning>& partners = {});

  /// Warms up. The result lives no longer than this. With `bursts` false a sample is one pass.
  TimedKernel timed_kernel(const Case& c, const Tuning& tuning, bool bursts = true);

  /// Poisons the targets, gives `c` a last turn by the timed path, and checks what it wrote.
  void check(const Case& c, const Tuning& tuning, Index burst);

 private:
  std::size_t placement_of(const Case& c) const;
  void require(std::size_t placement, const Tuning& tuning);
  std::vector<double> run(std::size_t placement, const Tuning& tuning, Index passes);
  TimedKernel timed_kernel_at(std::size_t placement, const Tuning& tuning, Index burst);
  Index choose_burst(TimedKernel& kernel);

  const Host& host_;
  bool is_host_;
  Plan plan_;
  std::unique_ptr<Workload> workload_;
  std::set<Condition> conditions_;
  std::optional<double> huge_fraction_;
  std::string digest_;
  bool has_run_ = false;
  Index warm_passes_ = 0;
  Index worksets_ = 1;  // the most that a rank has
  Index passes_ = 0;    // all placements rotate through the worksets together
};

}  // namespace spatter
