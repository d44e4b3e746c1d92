#pragma once

#include "benchmarks/measure/baselines.hpp"
#include "benchmarks/measure/measurement.hpp"

namespace spatter {

/// Why a case has no row.
struct NotMeasured {
  bool has_failed;  ///< or else it was skipped
  std::string reason;

  const char* status() const { return has_failed ? "failed" : "skipped"; }
};

/// What is known of a case so far.
struct CaseResult {
  const Case* c;
  std::vector<Measurement> repetitions = {};
  std::optional<NotMeasured> missing = {};  ///< one failed repetition drops them all
};

/// Cases that take turns in the same rounds. Those of one Case::group() share their buffers.
struct Comparison {
  explicit Comparison(const std::vector<const Case*>& cases);

  std::vector<CaseResult> results;
  /// If set, it is called before a case is tuned and before each of its samples, to show progress.
  std::function<void(const Case&)> on_turn = {};

  // CaseRunner keeps these, so that every repetition is run in the same way.
  std::map<const Case*, Tuning> tunings;
  std::map<std::string, Index> bursts;  ///< by group and `impl`
  std::map<const Case*, std::optional<Power>> powers;
  std::vector<std::map<const Case*, Index>> schedule;
};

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

  /// Adds a repetition to each result, or says why there is none. Throws Interrupted.
  void measure(Comparison& comparison);
  /// Frees the buffers of the latest comparison.
  void release();
  /// Warns of what only the whole run shows.
  void finish() const;

  /// For each backend that ran in host memory and asked for huge pages, the least part that got
  /// them.
  const std::map<std::string_view, double>& huge_fractions() const { return huge_fractions_; }

 private:
  struct Buffers {
    std::unique_ptr<Experiment> experiment;
    std::string digest;
  };
  struct Member;

  void allocate(const std::vector<const Case*>& cases, bool may_compress);
  std::map<const Case*, double> measure_baselines_alone(const std::vector<const Case*>& cases);
  void set_up(Comparison& comparison);
  std::vector<Member> warm_up(Comparison& comparison);
  void time(Comparison& comparison, std::vector<Member>& members);
  void check_and_label(Comparison& comparison, Member& member, bool throttled);
  void warn_of(const Case& c, const Experiment::Conditions& conditions);

  OpenDevices& devices_;
  Resources& resources_;
  Console& console_;
  Settings settings_;
  Baselines baselines_;
  const Comparison* current_ = nullptr;
  std::map<std::string, Buffers> buffers_;  // by group
  /// Where the baseline does not fit beside the buffers: its rate just before they were set up.
  std::map<const Case*, double> baselines_before_;
  std::map<std::string_view, double> huge_fractions_;
};

}  // namespace spatter
