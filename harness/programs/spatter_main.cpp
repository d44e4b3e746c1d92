#include <fmt/format.h>

#include "harness/cases/expand.hpp"
#include "harness/measure/all_ranks.hpp"
#include "harness/measure/case_runner.hpp"
#include "harness/programs/program.hpp"
#include "harness/programs/spatter_options.hpp"
#include "harness/programs/spatter_tables.hpp"
#include "harness/results/statistics.hpp"
#include "platform/signals.hpp"
#include "text/input_error.hpp"

namespace spatter {
namespace {

constexpr Index kSpattersRuns = 10;

// The backend asked for, by the flag or by a deck; else the first of these that has a device.
OpenDevices open_one(const SpatterOptions& options, const std::vector<Case>& cases,
                     Resources& resources, Console& console) {
  std::optional<std::string_view> asked = options.request.backend;
  if (!asked && cases.front().user && cases.front().user->entry.has("backend")) {
    asked = backend_named(*cases.front().user->entry.text("backend"));
  }
  const std::vector<BackendKind>& backends = all_backends();
  const DeviceFlags flags{.device = {"--device", options.device}, .energy = EnergyMode::kOff};
  std::string cause = "it has no such variant";
  for (const std::string_view name : asked ? std::vector{*asked} : spatters_guesses()) {
    if (std::ranges::count(cases, name, &Case::backend) == 0) continue;
    OpenDevices devices = open_devices({&*std::ranges::find(backends, name, &BackendKind::name), 1},
                                       flags, resources);
    if (devices.open.empty()) {
      cause = devices.missing.at(name);
      continue;
    }
    if (!asked && options.verbosity > 0)
      console.note(fmt::format("Warning: No backend specified, guessing {}", name));
    return devices;
  }
  throw InputError(fmt::format("{} cannot run: {}. Try another -b",
                               asked.value_or(spatters_guesses().back()), cause));
}

std::string heading_for(const SpatterOptions& options) {
  if (options.is_paper) return options.verbosity > 0 ? paper_heading() : "";
  if (options.is_version_1) return options.quiet < 3 ? version_1_heading() : "";
  return spatter_heading(Ranks::under_launcher());
}

std::string rows_for(const SpatterOptions& options, std::size_t config, const CaseResult& result) {
  const Measurement& m = result.repetitions.front();
  if (options.is_paper) return paper_rows(*result.c, m, *result.tuning);
  if (options.is_version_1) return version_1_rows(config, m);
  return spatter_row(config, m, Ranks::under_launcher());
}

int measure_all(const SpatterOptions& options, const std::vector<Case>& cases, CaseRunner& runner,
                Console& console) {
  console.print(heading_for(options));
  std::vector<double> rates;
  bool failed = false;
  for (std::size_t config = 0; config < cases.size(); ++config) {
    Comparison alone{{CaseResult(cases[config])}};
    runner.measure(alone);
    runner.release();
    const CaseResult& result = alone.results.front();
    if (result.repetitions.empty()) {
      console.note(fmt::format("config {} {}: {}", config, result.status_word(), result.reason));
      failed = failed || result.is(Status::kFailed);
      continue;
    }
    console.print(rows_for(options, config, result));
    if (options.verbosity > 0 &&
        (result.has(Condition::kSeveralWriters) || result.has(Condition::kAtomicAdds)))
      console.note(fmt::format("config {} has several writers for some cells", config));
    rates.push_back(mean(result.repetitions.front().rank_bytes_per_second()) / 1e6);
  }
  if (options.aggregates && !rates.empty()) console.print(spatter_aggregate(rates));
  return failed ? kExitFailure : rates.empty() ? kExitBadInput : 0;
}

int spatter(const std::vector<std::string>& arguments, Console& console) {
  SpatterOptions options;
  on_all_ranks([&] { options = parse_spatter_options(arguments); });
  if (options.answer) {
    console.print(*options.answer);
    return 0;
  }
  const Host host = claim_host(options.numa_node);
  std::vector<Case> cases;
  Remarks remarks{{}, options.warnings};
  on_all_ranks([&] {
    cases = expand(options.request, all_backends(), world().size(), remarks);
    if (cases.empty()) throw InputError("--impl: the backend has no such variant");
  });
  require_same_cases(cases);
  for (const std::string& note : remarks.notes) {
    if (options.verbosity > 0) console.note("read " + note);
  }
  for (const std::string& warning : remarks.warnings) console.warn(warning);
  Resources resources{host};
  OpenDevices devices = open_one(options, cases, resources, console);
  const OpenDevice& open = devices.open.front();
  std::erase_if(cases, [&](const Case& c) { return c.backend != open.name; });
  options.aggregates =
      options.aggregates || (!options.is_paper && cases.front().user->entry.is_on("aggregate"));

  if (!options.is_paper && !open.device().is_host) {
    for (const std::string& difference : differences_on_gpu(cases)) console.warn(difference);
  }
  if (options.verbosity > 0) warn_of_conditions(cases, devices, host, console);
  if (!options.is_paper && options.verbosity > 0)
    console.print(spatter_preamble(open.name, open.device(), options.aggregates));
  if (!options.is_paper && options.verbosity > 1)
    console.print(spatter_configurations(cases, open.device().threads));
  catch_signals();
  CaseRunner runner(
      devices, resources, console,
      {.wants_baselines = false, .effort = {.runs = kSpattersRuns, .is_exact = true}});
  return measure_all(options, cases, runner, console);
}

}  // namespace
}  // namespace spatter

int main(int argc, char** argv) {
  return spatter::run_program("spatter", [&](spatter::Console& console) {
    return spatter::spatter({argv + 1, argv + argc}, console);
  });
}
