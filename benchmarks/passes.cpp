#include "benchmarks/passes.hpp"

#include "harness/results/measurement.hpp"

namespace spatter {

// A counter that is not known is left out.
void BM_Passes(benchmark::State& state, const Measure& measure) {
  const Measurement& m = measure();
  const double seconds = m.mean_seconds();
  while (state.KeepRunningBatch(m.passes()))
    state.SetIterationTime(seconds * static_cast<double>(m.passes()));
  state.SetBytesProcessed(m.passes() * m.bytes_moved());
  state.SetItemsProcessed(m.passes() * m.accesses);

  benchmark::UserCounters& counters = state.counters;
  const auto bytes = static_cast<double>(m.bytes_moved());
  const double best = bytes / m.best_seconds();
  counters["bytes_moved"] = bytes;
  counters["best_bytes_per_second"] = best;
  if (const auto stream = m.stream_bytes_per_second) {
    counters["stream_bytes_per_second"] = *stream;
    counters["effective_bandwidth_pct"] = 100 * best / *stream;
    counters["line_bandwidth_pct"] = 100 * m.fetched_bytes / m.best_seconds() / *stream;
  }
  if (const auto& power = m.power) {
    counters["watts"] = power->watts;
    counters["bytes_per_joule"] =
        (power->passes_per_second ? bytes * *power->passes_per_second : best) / power->watts;
  }

  if (m.flops > 0) counters["flops_per_second"] = m.flops / seconds;
  counters["index_bytes"] = m.index_bytes;
  counters["line_bytes"] = m.line_bytes;
  counters["ns_per_access"] = m.nanoseconds_per_access();
  counters["noise_pct"] = 100 * coefficient_of_variation(m.timings.seconds);
  counters["repeated_rounds"] = static_cast<double>(m.repeated_rounds);
  counters["repeated_setups"] = static_cast<double>(m.repeated_setups);
  if (m.cpu_wait) counters["cpu_wait_pct"] = 100 * *m.cpu_wait;
  if (const auto rate = m.rate()) {
    counters["bytes_per_second_low"] = rate->low;
    counters["bytes_per_second_high"] = rate->high;
  }
  if (m.speedup) {
    counters["speedup"] = m.speedup->value;
    counters["speedup_low"] = m.speedup->low;
    counters["speedup_high"] = m.speedup->high;
  }
  if (const std::vector<double> rates = m.rank_bytes_per_second(); rates.size() > 1) {
    counters["rank_mean_bytes_per_second"] = mean(rates);
    counters["rank_min_bytes_per_second"] = std::ranges::min(rates);
    counters["rank_max_bytes_per_second"] = std::ranges::max(rates);
  }
}

}  // namespace spatter
