#pragma once

#include <algorithm>
#include <numeric>
#include <optional>

#include "harness/results/statistics.hpp"
#include "patterns/index_list.hpp"

namespace spatter {

/// A kernel's samples, in seconds for one pass.
struct Timings {
  std::vector<double> seconds;  ///< each sample, on its slowest rank
  /// Each rank's, in the sample with the least sum over the ranks, as Spatter 2 chooses it.
  std::vector<double> rank_seconds;
  std::vector<double> rounds = {};  ///< the mean of each round
  Index burst = 1;                  ///< passes in a sample
};

struct Power {
  double watts;  ///< of all ranks' devices
  /// The rate at which passes ran while that was measured; nothing for a nominal figure.
  std::optional<double> passes_per_second = {};
};

/// A row is disturbed if its 95% interval reaches further than this from its rate, or if a thread
/// waited for a CPU for a greater part of the time. spatter_compare has the same rule.
inline constexpr double kMostDisturbance = 0.1;

/// One checked repetition of a case. Counts are for one pass, over all ranks.
struct Measurement {
  Timings timings;
  std::vector<double> rank_bytes;
  Index accesses = 0;
  int workers = 1;  ///< that share the accesses: the CPU threads, or GPUs, of all ranks
  double index_bytes = 0;
  double flops = 0;  ///< of a kernel that multiplies
  double line_bytes = 0;
  double fetched_bytes = 0;  ///< the same in the units that memory delivers, which may be larger
  std::optional<double> stream_bytes_per_second;
  std::optional<Power> power;
  std::optional<Interval> speedup;  ///< over the case's partner
  /// The greatest part of its trial, or of its rounds, for which a thread waited for a CPU.
  std::optional<double> cpu_wait;
  Index repeated_rounds = 0;
  Index repeated_setups = 0;
  Index worksets = 1;
  int threads = 0;

  Index bytes_moved() const {
    return static_cast<Index>(std::accumulate(rank_bytes.begin(), rank_bytes.end(), 0.0));
  }
  Index passes() const { return std::ssize(timings.seconds) * timings.burst; }
  double mean_seconds() const { return mean(timings.seconds); }
  double best_seconds() const { return std::ranges::min(timings.seconds); }
  double nanoseconds_per_access() const {
    return 1e9 * mean_seconds() * workers / static_cast<double>(accesses);
  }
  /// Bytes a second. Samples of one turn are not independent, so the interval is that of the
  /// rounds, and a single round has none.
  std::optional<Interval> rate() const {
    if (timings.rounds.size() < 2) return {};
    const auto bytes = static_cast<double>(bytes_moved());
    const double seconds = mean_seconds();
    const double margin = margin_of_mean(timings.rounds);
    return Interval{bytes / seconds, bytes / (seconds + margin),
                    bytes / std::max(seconds - margin, best_seconds())};
  }
  /// Each rank's own bandwidth, in the pass that Spatter 2 would report.
  std::vector<double> rank_bytes_per_second() const {
    std::vector<double> rates(rank_bytes.size());
    std::ranges::transform(rank_bytes, timings.rank_seconds, rates.begin(), std::divides());
    return rates;
  }
};

inline bool is_disturbed(const std::optional<Interval>& rate, std::optional<double> cpu_wait) {
  return cpu_wait > kMostDisturbance || (rate && rate->relative_half_width() > kMostDisturbance);
}

}  // namespace spatter
