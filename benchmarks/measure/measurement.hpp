#pragma once

#include <map>

#include "benchmarks/measure/energy_source.hpp"
#include "benchmarks/measure/rounds.hpp"
#include "benchmarks/measure/statistics.hpp"

namespace spatter {

/// One checked repetition of a case. Counts are for one pass, over all ranks.
struct Measurement {
  Timings timings;
  std::vector<double> rank_bytes;
  Index accesses = 0;
  int workers = 1;  ///< that share the accesses: the CPU threads, or GPUs, of all ranks
  double index_bytes = 0;
  double line_bytes = 0;
  double fetched_bytes = 0;  ///< the same in the units that memory delivers, which may be larger
  std::optional<double> stream_bytes_per_second;
  std::optional<Power> power;
  std::optional<Interval> speedup;  ///< over the case's partner
  Index repeated_rounds = 0;
  Tuning tuning;
  Index worksets = 1;
  int threads = 0;
  bool has_several_writers = false;
  bool includes_launches = false;  ///< a GPU was timed while it waited for the host
  std::string label;

  Index bytes_moved() const;
  Index passes() const { return std::ssize(timings.seconds) * timings.burst; }
  double best_seconds() const;
  /// Each rank's own bandwidth, in the pass that Spatter 2 would report.
  std::vector<double> rank_bytes_per_second() const;
};

/// Hands out the seconds of each timed pass. The passes of a burst share its time.
class TimedPasses {
 public:
  explicit TimedPasses(const Measurement& measurement) : timings_(measurement.timings) {}
  double next() { return timings_.seconds.at(drawn_++ / timings_.burst); }

 private:
  const Timings& timings_;
  Index drawn_ = 0;
};

/// The counters of docs/results.md, but for the two rates that Google Benchmark works out. One that
/// is not known is left out.
std::map<std::string, double> counters_of(const Measurement& measurement);

}  // namespace spatter
