#pragma once

#include <map>

#include "benchmarks/measure/energy_source.hpp"
#include "benchmarks/measure/experiment.hpp"

namespace spatter {

/// One checked run of a case. Byte counts are for one pass, over all ranks.
struct Measurement {
  Timings timings;
  std::vector<double> rank_bytes;
  double index_bytes = 0;
  double line_bytes = 0;
  std::optional<double> stream_bytes_per_second;
  std::optional<Power> power;
  Tuning tuning;
  Index worksets = 1;
  int threads = 0;
  bool has_several_writers = false;
  std::string label;

  double bytes_moved() const;
  double best_seconds() const;
  /// Each rank's own bandwidth, in the pass that Spatter 2 would report.
  std::vector<double> rank_bytes_per_second() const;
};

/// The contract's counters. One that is not known is left out.
std::map<std::string, double> counters_of(const Measurement& measurement);

}  // namespace spatter
