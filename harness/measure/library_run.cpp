#include "harness/measure/library_run.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <regex>
#include <sstream>

#include "harness/measure/all_ranks.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// Every flag is given, since the library has already read the environment. It never gets the output
// file, which it would empty before it knows whether anything will run.
void configure_library(const LibraryFlags& flags, bool lists) {
  std::string min_time = fmt::format("{}", flags.exact_passes == 1 ? 0 : flags.min_seconds);
  if (SPATTER_MIN_TIME_HAS_UNITS)
    min_time = flags.exact_passes ? fmt::format("{}x", *flags.exact_passes) : min_time + 's';
  static std::string program = printable(program_invocation_name);  // the library keeps it
  std::vector<std::string> arguments = {
      fmt::format("--benchmark_list_tests={}", lists),
      "--benchmark_out=",
      "--benchmark_format=console",
      "--benchmark_out_format=json",
      "--benchmark_color=false",
      "--benchmark_report_aggregates_only=false",
      "--benchmark_display_aggregates_only=false",
      "--benchmark_min_time=" + min_time,
      fmt::format("--benchmark_min_warmup_time={}", flags.warmup_seconds),
      fmt::format("--benchmark_repetitions={}", flags.repetitions),
      fmt::format("--benchmark_enable_random_interleaving={}", flags.interleaves),
      fmt::format("--benchmark_time_unit={}", flags.time_unit.value_or("ns")),
      fmt::format("--v={}", flags.verbosity)};
  std::vector<char*> pointers = {program.data()};
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  benchmark::Initialize(&count, pointers.data());
}

// What the library's JSON reporter writes during `use`.
template <class Use>
std::string written_by_library(const Use& use) {
  std::ostringstream text, messages;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.SetErrorStream(&messages);
  use(reporter);
  return text.str();
}

// JSON has no NaN, which is the variation of a counter that is always 0.
Json row_of(benchmark::BenchmarkReporter::Run run) {
  const auto make_finite = [](double& value) { value = std::isfinite(value) ? value : 0; };
  make_finite(run.real_accumulated_time);
  make_finite(run.cpu_accumulated_time);
  for (auto& [key, counter] : run.counters) make_finite(counter.value);
  run.report_label = printable(run.report_label);
  return Json::parse(written_by_library([&](auto& reporter) { reporter.ReportRuns({run}); }));
}

// Enters the cases' BM_ functions for the library, and takes their rows from it.
class Driver : public benchmark::BenchmarkReporter {
 public:
  Driver(CaseRunner& runner, const LibraryFlags& flags, std::function<void(Comparison&)> on_end)
      : runner_(runner), flags_(flags), on_end_(std::move(on_end)) {}

  // Partners are registered side by side. The function chooses its own number of passes.
  void add(Comparison& comparison) {
    for (CaseResult& result : comparison.results) {
      Entry& entry = entries_[result.name] = {&comparison, &result, flags_.warmup_seconds > 0};
      ++unreported_[&comparison];
      if (!result.c) continue;
      const auto enter = [this, &entry](benchmark::State& state) { run_case(state, entry); };
      benchmark::RegisterBenchmark(result.c->name_with_axes().c_str(), enter)
          ->Iterations(1)
          ->UseManualTime();
    }
  }

  // A filter for all but the plain BENCHMARKs that were not added.
  std::string filter() const {
    static const std::regex kSpecial(R"([.[\\()*+?{|^$])");
    std::string names;
    for (const std::string& name : plain_benchmarks()) {
      if (!entries_.contains(name))
        names += "|^" + std::regex_replace(name, kSpecial, R"(\$&)") + '$';
    }
    return "-^$" + names;
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  // Is called with a benchmark's repetitions, and again with their aggregates if it has any.
  void ReportRuns(const std::vector<Run>& runs) override {
    Entry* entry = nullptr;
    int times = 0;
    Comparison complexity{{}};  // the fit over a plain family's arguments has a name of its own
    for (Run run : runs) {
      if (!entries_.contains(run.run_name.str())) run.run_name.iterations.clear();
      const auto found = entries_.find(run.run_name.str());
      if (found != entries_.end() && !run.report_big_o && !run.report_rms) {
        times += take_row(run, *(entry = &found->second)->result) ? 1 : 0;
      } else {
        if (complexity.results.empty()) complexity.results.emplace_back(run.run_name.str());
        take_row(run, complexity.results.front());
      }
    }
    const bool awaits_aggregates = times > 1 && runs.front().run_type == Run::RT_Iteration;
    const bool is_plain = entry != nullptr && !entry->result->c;  // end() gives the result away
    if (entry != nullptr && !awaits_aggregates && --unreported_[entry->comparison] == 0)
      end(*entry->comparison);
    if (!complexity.results.empty()) end(complexity);
    if (is_plain) on_all_ranks_unless_interrupted([] {});
  }

 private:
  struct Entry {
    Comparison* comparison;
    CaseResult* result;
    bool awaits_warm_up;
    std::size_t repetitions = 0;  // that the library has had
    Index passes = 1;
  };

  // The library never hears of a skip or a failure, since one in only some repetitions crashes it.
  // It gets an empty loop of the same length, whose rows are dropped. So does its own warm-up, as
  // the runner warms up in turns.
  void run_case(benchmark::State& state, Entry& entry) {
    constexpr double kPastAnyWarmUp = 1e6;
    try {
      if (!std::exchange(entry.awaits_warm_up, false))
        return entry.result->c->benchmark->function(
            state, [&]() -> const Measurement& { return next_repetition(entry); });
    } catch (const Skip&) {
      // The result has the reason.
    }
    while (state.KeepRunningBatch(entry.passes)) state.SetIterationTime(kPastAnyWarmUp);
  }

  // The first case of a comparison to be entered times them all.
  const Measurement& next_repetition(Entry& entry) {
    const CaseResult& result = *entry.result;
    if (result.is(Status::kPending) && result.repetitions.size() == entry.repetitions)
      runner_.measure(*entry.comparison);
    if (!result.is(Status::kPending)) throw Skip(result.reason);
    entry.passes = result.repetitions.front().passes();
    return result.repetitions.at(entry.repetitions++);
  }

  // Returns whether the library has a time for it.
  static bool take_row(Run& run, CaseResult& result) {
    if (result.c) run.cpu_accumulated_time = run.real_accumulated_time;  // it is of one thread only
    const Json row = row_of(run);
    if (row.contains("error_message")) result.give_up(Status::kFailed, row["error_message"]);
    if (row.contains("skip_message")) result.give_up(Status::kSkipped, row["skip_message"]);
    if (result.is(Status::kPending)) result.rows.push_back(row);
    return !row.contains("error_message") && !row.contains("skip_message");
  }

  void end(Comparison& comparison) {
    runner_.release();
    for (CaseResult& result : comparison.results) {
      if (result.is(Status::kPending)) result.status = Status::kMeasured;
    }
    on_end_(comparison);
  }

  CaseRunner& runner_;
  const LibraryFlags& flags_;
  std::function<void(Comparison&)> on_end_;
  std::map<std::string, Entry> entries_;
  std::map<const Comparison*, int> unreported_;
};

}  // namespace

Json library_context() {
  configure_library({}, false);
  const std::string file = written_by_library([](auto& reporter) {
    reporter.ReportContext({});
    reporter.Finalize();
  });
  return Json::parse(file).at("context");
}

const std::vector<std::string>& plain_benchmarks() {
  static const std::vector<std::string> kNames = [] {
    configure_library({}, true);
    std::istringstream lines(written_by_library(
        [](auto& reporter) { benchmark::RunSpecifiedBenchmarks(&reporter, ".*"); }));
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (std::string name; std::getline(lines, name); names.push_back(name)) {
      if (!seen.insert(name).second)
        throw InputError("two BENCHMARKs are named " + in_quotes(name));
    }
    return names;
  }();
  return kNames;
}

void run_with_library(std::span<Comparison> comparisons, CaseRunner& runner,
                      const LibraryFlags& flags, const std::function<void(Comparison&)>& on_end) {
  plain_benchmarks();  // before any case is registered
  Driver driver(runner, flags, on_end);
  std::size_t count = 0;
  bool registers = false;
  for (Comparison& comparison : comparisons) {
    driver.add(comparison);
    count += comparison.results.size();
    if (comparison.results.front().c) runner.expect(flags.repetitions);
    registers = registers || comparison.results.front().c;
  }
  configure_library(flags, false);
  if (count > 0 && benchmark::RunSpecifiedBenchmarks(&driver, driver.filter()) != count)
    throw Failure("Google Benchmark did not run the cases that were selected");
  if (registers) benchmark::ClearRegisteredBenchmarks();
}

}  // namespace spatter
