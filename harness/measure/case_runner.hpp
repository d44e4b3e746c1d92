#pragma once

#include "harness/measure/baselines.hpp"
#include "harness/measure/disturbance.hpp"

namespace spatter {

/// Cases that take turns in the same rounds. Those of one Case::group() share their buffers.
struct Comparison {
  std::vector<CaseResult> results;
  bool wants_baselines = true;
  std::optional<double> most_seconds = {};  ///< as in Effort; no retry goes past it
  // These may be set, to show progress.
  std::function<void()> on_repetition = {};
  std::function<void(const Case&)> on_turn = {};  ///< before a case's trial and each of its samples

  // CaseRunner keeps these, so that every repetition is run in the same way.
  std::map<std::string, Index> bursts = {};  ///< by group and `impl`
  std::vector<std::map<const Case*, Index>> schedule = {};
};

/// Runs `step`. If that throws Skip or Failure, each of `results` that is pending gives up.
void catch_skip_or_failure(std::span<CaseResult> results, const std::function<void()>& step);

/// Measures cases on open devices. It keeps the buffers of the latest comparison only. Every rank
/// makes the same calls, and gets the same results.
class CaseRunner {
 public:
  struct Settings {
    bool wants_baselines = true;
    Effort effort = {};      ///< a case's own `runs` take the place of these
    Index exact_passes = 0;  ///< if not 0, so many single passes, whatever `effort` says
    double warmup_seconds = 0;
  };

  CaseRunner(OpenDevices& devices, Resources& resources, Console& console,
             const Settings& settings);

  /// The baseline that `c` would be held against now. Throws Failure or Interrupted.
  std::optional<double> baseline(const Case& c);

  /// Says that so many calls of measure() will follow, which earn time for disturbed cases.
  void expect(std::size_t measurements) { budget_.expect(measurements); }
  /// Adds a repetition to each result, that is pending, or says why it cannot. A disturbed one is
  /// set up, tuned and measured again while the budget allows. Throws Interrupted.
  void measure(Comparison& comparison);
  /// Frees the buffers of the latest comparison.
  void release();
  /// Warns of what only the whole run shows.
  void finish() const;

 private:
  struct Member;

  void allocate(const std::vector<const Case*>& cases, bool may_compress);
  std::map<const Case*, double> measure_baselines_alone(const std::vector<const Case*>& cases);
  bool measures_baselines(const Comparison& comparison, const OpenDevice& open) const;
  void set_up(Comparison& comparison);
  std::vector<Member> warm_up(Comparison& comparison);
  void time(Comparison& comparison, std::vector<Member>& members);
  static std::vector<double> credited_rounds(const Member& member,
                                             const std::vector<Member>& members);
  void measure_power_and_check(Member& member);
  std::vector<Member> attempt(Comparison& comparison);
  void warn_of(const CaseResult& result);

  OpenDevices& devices_;
  Resources& resources_;
  Console& console_;
  Settings settings_;
  Baselines baselines_;
  RetryBudget budget_;
  const Comparison* current_ = nullptr;
  std::map<std::string, std::unique_ptr<Experiment>> experiments_;  // by group
  /// Where the baseline does not fit beside the buffers: its rate just before they were set up.
  std::map<const Case*, double> baselines_before_;
};

}  // namespace spatter
