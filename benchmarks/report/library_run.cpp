#include "benchmarks/report/library_run.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/measure/statistics.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

// The library warns of a family with more argument sets than this.
constexpr std::size_t kLargestFamily = 100;

struct Progress {
  const Case* c;
  Index batch = 1;
  std::optional<NotMeasured> missing = {};
};

class Runner : public benchmark::BenchmarkReporter {
 public:
  Runner(const std::vector<Case>& cases, const LibraryFlags& flags, Laboratory& laboratory,
         Console& console, const RunListener& listener)
      : flags_(flags), laboratory_(laboratory), console_(console), listener_(listener) {
    json_.SetOutputStream(&text_);
    for (const Case& c : cases) cases_.emplace(c.name(), Progress{&c});
  }

  // The library is never told of a skip or failure: one in only some repetitions crashes it. The
  // case runs an empty loop instead, and its rows are dropped.
  void enter(benchmark::State& state, const std::string& name) {
    Progress& progress = cases_.at(name);
    double seconds = 1e6;  // long enough to end the library's calibration
    if (const auto measurement = try_to_measure(progress, state.max_iterations)) {
      seconds = mean(measurement->timings.seconds);
      for (const auto& [counter, value] : counters_of(*measurement))
        state.counters[counter] = value;
      state.SetLabel(measurement->label.c_str());
    }
    while (state.KeepRunningBatch(progress.batch))
      state.SetIterationTime(seconds * static_cast<double>(progress.batch));
  }

  bool ReportContext(const Context& context) override { return json_.ReportContext(context); }

  // Called with a case's repetitions, and again with their aggregates.
  void ReportRuns(const std::vector<Run>& runs) override {
    const Progress& progress = cases_.at(runs.front().run_name.str());
    const bool are_aggregates = runs.front().run_type == Run::RT_Aggregate;
    if (!are_aggregates) count(progress);
    if (progress.missing) return;
    std::vector<Run> kept = runs;
    for (Run& run : kept) {
      run.cpu_accumulated_time =
          run.real_accumulated_time;  // one thread's CPU time means nothing here
      const bool is_ratio = are_aggregates && run.aggregate_unit == benchmark::kPercentage;
      Row row{run.aggregate_name,
              is_ratio ? run.real_accumulated_time : run.GetAdjustedRealTime(),
              {},
              run.report_label};
      for (auto& [name, counter] : run.counters) {
        if (!std::isfinite(counter.value))
          counter.value = 0;  // the variation of a counter that is always 0
        row.counters[name] = counter.value;
      }
      listener_.on_row(*progress.c, row);
    }
    json_.ReportRuns(kept);
  }

  RunOutcome finish() {
    json_.Finalize();
    outcome_.json = text_.str();
    return std::move(outcome_);
  }

 private:
  std::optional<Measurement> try_to_measure(Progress& progress, Index iterations) {
    const Case& c = *progress.c;
    const auto give_up = [&](const char* status, const char* reason) {
      progress.missing = {c.name(), status, reason};
    };
    if (outcome_.signal && !progress.missing) give_up("skipped", "interrupted");
    if (progress.missing) return {};
    console_.show_progress(outcome_.measured + outcome_.not_measured.size(), cases_.size(),
                           c.name());
    try {
      const Index burst = flags_.exact_passes ? 1 : laboratory_.burst(c);
      progress.batch = flags_.exact_passes.value_or(c.runs) * burst;
      return laboratory_.measure(c, round_up(iterations, progress.batch) / burst, burst);
    } catch (const Skip& skip) {
      give_up("skipped", skip.what());
    } catch (const Failure& failure) {
      give_up("failed", failure.what());
    } catch (const Interrupted& stop) {
      outcome_.signal = stop.signal;
      give_up("skipped", "interrupted");
    }
    return {};
  }

  void count(const Progress& progress) {
    if (!progress.missing) {
      ++outcome_.measured;
      return;
    }
    outcome_.not_measured.push_back(*progress.missing);
    if (progress.missing->status == "failed") ++outcome_.failed;
    if (progress.missing->reason != "interrupted")
      listener_.on_missing(*progress.c, *progress.missing);
  }

  const LibraryFlags& flags_;
  Laboratory& laboratory_;
  Console& console_;
  const RunListener& listener_;
  std::map<std::string, Progress> cases_;
  std::ostringstream text_;
  benchmark::JSONReporter json_;
  RunOutcome outcome_;
};

void register_family(std::span<const Case> family, Runner& runner) {
  auto names = std::make_shared<std::map<std::vector<Index>, std::string>>();
  std::vector<std::string> axis_names;
  for (const auto& [axis, value] : family.front().axes()) axis_names.push_back(axis);
  auto* registered = benchmark::RegisterBenchmark(
      family.front().family().c_str(), [names, &runner](benchmark::State& state) {
        std::vector<Index> values(names->begin()->first.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = state.range(i);
        runner.enter(state, names->at(values));
      });
  registered->ArgNames(axis_names)->UseManualTime();
  for (const Case& c : family) {
    std::vector<Index> values;
    for (const auto& [axis, value] : c.axes()) values.push_back(value);
    registered->Args(values);
    names->emplace(values, c.name());
  }
}

// Every flag is given, since the library has already read the environment.
void initialise(const LibraryFlags& flags, const std::string& program) {
  static std::vector<std::string> arguments;  // the library keeps the first
  constexpr double kNoTime = 1e-12;
  arguments = {printable(program),
               "--benchmark_filter=.*",  // its default filter makes start-up quadratic
               "--benchmark_list_tests=false",
               "--benchmark_out=",
               "--benchmark_format=console",
               "--benchmark_out_format=json",
               "--benchmark_color=false",
               "--benchmark_report_aggregates_only=false",
               "--benchmark_display_aggregates_only=false",
               fmt::format("--benchmark_min_time={}{}",
                           flags.exact_passes ? kNoTime : std::max(flags.min_seconds, kNoTime),
                           SPATTER_SECONDS_SUFFIX),
               fmt::format("--benchmark_min_warmup_time={}", flags.warmup_seconds),
               fmt::format("--benchmark_repetitions={}", flags.repetitions),
               fmt::format("--benchmark_enable_random_interleaving={}", flags.interleaves),
               fmt::format("--benchmark_time_unit={}", flags.time_unit.value_or("ns")),
               fmt::format("--v={}", flags.verbosity)};
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  benchmark::Initialize(&count, pointers.data());
}

}  // namespace

RunOutcome run_cases(const std::vector<Case>& cases, const LibraryFlags& flags,
                     const std::string& program, Laboratory& laboratory, Console& console,
                     const RunListener& listener) {
  initialise(flags, program);
  Runner runner(cases, flags, laboratory, console, listener);
  for (std::span<const Case> rest = cases; !rest.empty();) {
    const std::string family = rest.front().family();
    std::size_t size = 1;
    while (size < std::min(rest.size(), kLargestFamily) && rest[size].family() == family) ++size;
    register_family(rest.first(size), runner);
    rest = rest.subspan(size);
  }
  benchmark::RunSpecifiedBenchmarks(&runner);
  benchmark::ClearRegisteredBenchmarks();
  benchmark::Shutdown();
  console.clear_status();
  return runner.finish();
}

}  // namespace spatter
