#pragma once

#include "benchmarks/measure/baselines.hpp"
#include "benchmarks/measure/measurement.hpp"

namespace spatter {

/// With this part of the buffers on huge pages, they count as granted.
inline constexpr double kEnoughHugePages = 0.9;

/// Measures cases on open backends. It keeps the buffers of the latest case only, and every case's
/// tuning. Every rank makes the same calls, and gets the same Skip, Failure or Interrupted.
class Laboratory {
 public:
  /// With `wants_baselines` false, no STREAM copy is measured.
  Laboratory(Stations& stations, const Host& host, const Ranks& ranks, Console& console,
             bool wants_baselines);

  /// The baseline that `c` would be held against.
  std::optional<double> baseline(const Case& c);

  /// The number of passes that make one sample of `c`; it never changes.
  Index burst(const Case& c);
  Measurement measure(const Case& c, Index samples, Index burst);

  /// For each backend that ran in host memory and asked for huge pages, the least part that got
  /// them.
  const std::map<std::string_view, double>& huge_fractions() const { return huge_fractions_; }

 private:
  struct Current {
    std::string name;
    Experiment experiment;
    Tuning tuning = {};
    std::optional<double> baseline = {};
    std::optional<Power> power = {};
    double huge_fraction = 1;  // this and the next two cover all ranks
    bool compressed = false;
    bool has_several_writers = false;
  };

  Station& station_of(const Case& c);
  Current& set_up(const Case& c);
  std::string label_of(const Case& c, const Measurement& measurement, Index burst, bool throttled);

  Stations& stations_;
  const Host& host_;
  const Ranks& ranks_;
  Console& console_;
  std::optional<Baselines> baselines_;
  std::optional<Current> current_;
  std::map<std::string, Tuning> tunings_;  // by the name of the case on `default`
  std::map<std::string, Index> bursts_;
  std::map<std::string_view, double> huge_fractions_;
};

}  // namespace spatter
