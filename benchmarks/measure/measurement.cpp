#include "benchmarks/measure/measurement.hpp"

#include <numeric>

namespace spatter {

Index Measurement::bytes_moved() const {
  return static_cast<Index>(std::accumulate(rank_bytes.begin(), rank_bytes.end(), 0.0));
}

double Measurement::best_seconds() const { return std::ranges::min(timings.seconds); }

std::vector<double> Measurement::rank_bytes_per_second() const {
  std::vector<double> rates(rank_bytes.size());
  std::ranges::transform(rank_bytes, timings.rank_seconds, rates.begin(), std::divides());
  return rates;
}

std::map<std::string, double> counters_of(const Measurement& m) {
  const auto bytes = static_cast<double>(m.bytes_moved());
  const double seconds = mean(m.timings.seconds);
  const double best = bytes / m.best_seconds();
  std::map<std::string, double> counters = {
      {"bytes_moved", bytes},
      {"best_bytes_per_second", best},
      {"index_bytes", m.index_bytes},
      {"line_bytes", m.line_bytes},
      {"noise_pct", 100 * coefficient_of_variation(m.timings.seconds)},
      {"ns_per_access", 1e9 * seconds * m.workers / static_cast<double>(m.accesses)},
      {"repeated_rounds", m.repeated_rounds},
  };
  // Samples of one turn are not independent, so the interval is that of the rounds.
  if (m.timings.rounds.size() > 1) {
    const double margin = margin_of_mean(m.timings.rounds);
    counters["bytes_per_second_low"] = bytes / (seconds + margin);
    counters["bytes_per_second_high"] = bytes / std::max(seconds - margin, m.best_seconds());
  }
  if (m.speedup) {
    counters["speedup"] = m.speedup->value;
    counters["speedup_low"] = m.speedup->low;
    counters["speedup_high"] = m.speedup->high;
  }
  if (m.stream_bytes_per_second) {
    counters["stream_bytes_per_second"] = *m.stream_bytes_per_second;
    counters["effective_bandwidth_pct"] = 100 * best / *m.stream_bytes_per_second;
    counters["line_bandwidth_pct"] =
        100 * m.fetched_bytes / m.best_seconds() / *m.stream_bytes_per_second;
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
