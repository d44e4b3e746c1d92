#pragma once

#include "benchmarks/measure/planning.hpp"
#include "benchmarks/measure/rounds.hpp"
#include "kernels/workload.hpp"

namespace spatter {

/// The buffers of a group of cases, and their life cycle on every backend: allocate, fill, tune,
/// time, poison, check. Every rank makes the same calls, and gets the same Skip, Failure or
/// Interrupted.
class Experiment {
 public:
  /// What holds on some rank.
  struct Conditions {
    bool compressed;
    bool has_several_writers;
    bool shares_card;  ///< so passes are timed by the host's clock
    bool fits_in_cache;
    bool reuses_cache;
    bool assumes_cache;                   ///< the device does not give its size
    std::optional<double> huge_fraction;  ///< the least, if huge pages were asked of the host
  };

  /// `c` is any case of the group, and `allocators` are those of them all.
  Experiment(const Case& c, const std::vector<const Allocator*>& allocators, Backend& backend,
             const Host& host, bool may_compress = false);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  const Plan& plan() const { return plan_; }
  Index memory_bytes() const { return workload_->layout().bytes(); }
  Index early_starts() const { return workload_->memory().early_starts(); }
  const Conditions& conditions() const { return conditions_; }

  /// Settles by trial what `c` leaves open. `partners` is the choice for the same case with another
  /// allocator, if there is one.
  Tuning tune(const Case& c, const std::optional<Tuning>& partners = {});

  /// Warms up. The result lives no longer than this. With `bursts` false a sample is one pass.
  Entrant entrant(const Case& c, const Tuning& tuning, bool bursts = true);

  /// Poisons the targets, gives `c` a last turn by the timed path, and checks what it wrote.
  void check(const Case& c, const Tuning& tuning, Index burst);

 private:
  std::size_t placement_of(const Case& c) const;
  void require(std::size_t placement, const Tuning& tuning);
  std::vector<double> run(std::size_t placement, const Tuning& tuning, Index passes);
  Entrant entrant_at(std::size_t placement, const Tuning& tuning, Index burst);
  Index choose_burst(Entrant& entrant);

  const Host& host_;
  bool is_host_;
  Plan plan_;
  std::unique_ptr<Workload> workload_;
  Conditions conditions_{};
  bool has_run_ = false;
  Index warm_passes_ = 0;
  Index worksets_ = 1;  // the most that a rank has
  Index passes_ = 0;    // all placements rotate through the worksets together
};

/// Whether the case leaves anything for a trial to pick.
bool needs_trial(const Case& c);

}  // namespace spatter
