#pragma once

#include <chrono>
#include <map>

#include "benchmarks/measure/console.hpp"
#include "benchmarks/measure/station.hpp"

namespace spatter {

/// The STREAM copy figures that rows are held against: the best copy that the backend can do, or
/// its plain loop for rows with impl:plain, on the row's threads and pages.
class Baselines {
 public:
  Baselines(const Host& host, const Ranks& ranks, Console& console)
      : host_(host), ranks_(ranks), console_(console) {}

  /// Bytes per second; nothing if the device is too small. It is measured on first use, and again
  /// once it is 30 s old. No other workload may be alive. Throws Failure or Interrupted.
  std::optional<double> of(const Case& c, Station& station);

  /// What sets this case's baseline apart, such as "plain loop, base pages"; may be empty.
  static std::string kind_of(const Case& c);

 private:
  struct Baseline {
    std::optional<double> bytes_per_second;
    std::optional<double> first;
    std::optional<Tuning> tuning;
    std::chrono::steady_clock::time_point when;
  };

  void measure(const Case& c, Station& station, Baseline& baseline);

  const Host& host_;
  const Ranks& ranks_;
  Console& console_;
  std::map<std::pair<std::string_view, std::string>, Baseline> known_;
};

}  // namespace spatter
