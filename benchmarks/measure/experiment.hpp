#pragma once

#include "benchmarks/measure/planning.hpp"

namespace spatter {

/// The times of a run of passes, in seconds for one pass.
struct Timings {
  std::vector<double> seconds;  ///< each sample, on its slowest rank
  /// Each rank's, in the sample with the least sum over the ranks, as Spatter 2 chooses it.
  std::vector<double> rank_seconds;
};

/// The life cycle of one case on every backend: allocate, fill, tune, poison, warm up, time, check.
/// Every rank makes the same calls, and gets the same Skip, Failure or Interrupted.
class Experiment {
 public:
  Experiment(const Case& c, Backend& backend, const Host& host, const Ranks& ranks);

  const Plan& plan() const { return plan_; }
  const Workload& workload() const { return *workload_; }

  /// Whether several ranks use one card, so that passes are timed by the host's clock.
  bool shares_card() const { return shares_card_; }

  /// Settles by trial what the case leaves open.
  Tuning tune();
  /// Settles how every later pass is run.
  void use(const Tuning& tuning);

  /// How many passes to time as one sample: more than 1 where a pass is too short for the clock.
  Index choose_burst();

  /// Poisons the targets, warms up, and times `samples` bursts. Call check() after it.
  Timings time(Index samples, Index burst);
  /// Runs more passes, which check() also covers. Returns each rank's seconds for all of them.
  std::vector<double> run(Index passes);
  void check();

 private:
  void poison();

  Case case_;
  const Host& host_;
  const Ranks& ranks_;
  bool shares_card_;
  Plan plan_;
  std::unique_ptr<Workload> workload_;
  Tuning tuning_;
  Index passes_ = 0;  // since the targets were poisoned
  bool is_poisoned_ = false;
};

/// Whether the case leaves anything for a trial to pick.
bool needs_trial(const Case& c);

}  // namespace spatter
