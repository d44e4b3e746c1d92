#include "benchmarks/measure/measurement.hpp"

#include <numeric>

#include "benchmarks/measure/statistics.hpp"

namespace spatter {

double Measurement::bytes_moved() const {
  return std::accumulate(rank_bytes.begin(), rank_bytes.end(), 0.0);
}

double Measurement::best_seconds() const { return std::ranges::min(timings.seconds); }

std::vector<double> Measurement::rank_bytes_per_second() const {
  std::vector<double> rates(rank_bytes.size());
  std::ranges::transform(rank_bytes, timings.rank_seconds, rates.begin(), std::divides());
  return rates;
}

std::map<std::string, double> counters_of(const Measurement& m) {
  const double bytes = m.bytes_moved();
  const double best = bytes / m.best_seconds();
  std::map<std::string, double> counters = {
      {"bytes_moved", bytes},
      {"bytes_per_second", bytes / mean(m.timings.seconds)},
      {"best_bytes_per_second", best},
      {"index_bytes", m.index_bytes},
      {"line_bytes", m.line_bytes},
      {"noise_pct", 100 * coefficient_of_variation(m.timings.seconds)},
  };
  if (m.stream_bytes_per_second) {
    counters["stream_bytes_per_second"] = *m.stream_bytes_per_second;
    counters["effective_bandwidth_pct"] = 100 * best / *m.stream_bytes_per_second;
  }
  if (m.power) {
    counters["watts"] = m.power->watts;
    counters["bytes_per_joule"] =
        (m.power->passes_per_second ? bytes * *m.power->passes_per_second : best) / m.power->watts;
  }
  if (const std::vector<double> rates = m.rank_bytes_per_second(); rates.size() > 1) {
    counters["rank_mean_bytes_per_second"] = mean(rates);
    counters["rank_min_bytes_per_second"] = std::ranges::min(rates);
    counters["rank_max_bytes_per_second"] = std::ranges::max(rates);
  }
  return counters;
}

}  // namespace spatter
