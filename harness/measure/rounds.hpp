#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/results/measurement.hpp"

// Timing in turns. A shared machine's speed moves within seconds, so what is compared is timed in
// the same rounds. The decisions here depend on the times alone, so ranks that share them agree.
namespace spatter {

/// A kernel that is ready to be timed.
struct TimedKernel {
  /// Runs this many passes back to back. Returns each rank's seconds for all of them.
  std::function<std::vector<double>(Index passes)> run;
  Index burst = 1;     ///< passes in a sample: more than 1 where one is too short for the clock
  double seconds = 0;  ///< of a pass, roughly
  /// Kernels with the same text leave the caches in the same state. After any other, this one
  /// first runs `warm_passes` untimed passes, so that it pays for its own write-backs only.
  std::string cache_state = {};
  Index warm_passes = 0;
};

/// How long to time each kernel.
struct Effort {
  double min_seconds = 0;
  Index runs = 0;         ///< if not 0, the samples are a multiple of this
  bool is_exact = false;  ///< exactly `runs` samples, of which none is taken again
  /// With long passes there are fewer rounds, to stay near this time for all kernels together.
  std::optional<double> most_seconds = {};
};

/// The samples that each kernel takes in each round. All repetitions follow one schedule.
using Schedule = std::vector<std::vector<Index>>;

struct RoundsResult {
  std::vector<Timings> kernels;
  std::vector<double> baseline_seconds;  ///< the best pass of each baseline
  Index repeated_rounds = 0;
};

/// One turn, with its untimed passes.
Timings take_turn(const TimedKernel& kernel, Index samples);

/// Gives each kernel a turn in every round, in an order that rotates, and the baselines a turn in
/// every third. A round in which a kernel was plainly disturbed is run again, up to half as many
/// times as there are rounds. An empty `schedule` is filled in.
RoundsResult run_rounds(std::span<const TimedKernel> kernels,
                        std::span<const TimedKernel> baselines, const Effort& effort,
                        Schedule& schedule);

}  // namespace spatter
