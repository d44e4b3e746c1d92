#include "benchmarks/report/library_run.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "patterns/text.hpp"

namespace spatter {
namespace {

class RowCollector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  // Called with a case's repetitions, and again with their aggregates.
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      benchmark::BenchmarkName name = run.run_name;
      name.iterations.clear();  // nothing derived stands in a name
      const bool is_ratio =
          run.run_type == Run::RT_Aggregate && run.aggregate_unit == benchmark::kPercentage;
      Row& row =
          rows.emplace_back(Row{name.str(),
                                run.aggregate_name,
                                run.repetition_index,
                                run.iterations,
                                is_ratio ? run.real_accumulated_time : run.GetAdjustedRealTime(),
                                {},
                                run.report_label});
      // The variation of a counter that is always 0 is not a number.
      for (const auto& [key, counter] : run.counters)
        row.counters[key] = std::isfinite(counter.value) ? counter.value : 0;
    }
  }

  std::vector<Row> rows;
};

}  // namespace

// Every flag is given, since the library has already read the environment.
void initialise_library(const LibraryFlags& flags, const std::string& program) {
  static std::vector<std::string> arguments;  // the library keeps the first
  arguments = {printable(program),
               "--benchmark_filter=.*",
               "--benchmark_list_tests=false",
               "--benchmark_out=",
               "--benchmark_format=console",
               "--benchmark_out_format=json",
               "--benchmark_color=false",
               "--benchmark_report_aggregates_only=false",
               "--benchmark_display_aggregates_only=false",
               std::string("--benchmark_min_time=1") + SPATTER_SECONDS_SUFFIX,
               "--benchmark_min_warmup_time=0",
               fmt::format("--benchmark_repetitions={}", flags.repetitions),
               "--benchmark_enable_random_interleaving=false",
               fmt::format("--benchmark_time_unit={}", flags.time_unit.value_or("ns")),
               fmt::format("--v={}", flags.verbosity)};
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  benchmark::Initialize(&count, pointers.data());
  library_context();  // fixes the date and the load
}

std::string library_context() {
  static const std::string at_the_start = [] {
    std::ostringstream text;
    benchmark::JSONReporter json;
    json.SetOutputStream(&text);
    json.ReportContext({});
    json.Finalize();
    return text.str();
  }();
  return at_the_start;
}

std::vector<Row> rows_of(const Case& c, const std::vector<Measurement>& repetitions) {
  std::vector<std::string> axes;
  std::vector<Index> values;
  for (const auto& [axis, value] : c.axes()) {
    axes.push_back(axis);
    values.push_back(value);
  }
  auto next = repetitions.begin();
  const auto one_repetition = [&](benchmark::State& state) {
    state.SetLabel(next->label.c_str());
    c.benchmark->function(state, *next++);
  };
  benchmark::RegisterBenchmark(c.stem().c_str(), one_repetition)
      ->ArgNames(axes)
      ->Args(values)
      ->UseManualTime()
      ->Iterations(repetitions.front().passes());
  RowCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  return std::move(collector.rows);
}

}  // namespace spatter
