#include <fmt/format.h>

#include "benchmarks/cases/expand.hpp"
#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/measure/laboratory.hpp"
#include "benchmarks/measure/statistics.hpp"
#include "benchmarks/programs/program.hpp"
#include "benchmarks/programs/spatter_options.hpp"
#include "benchmarks/programs/spatter_tables.hpp"
#include "patterns/input_error.hpp"

namespace spatter {
namespace {

// The backend asked for, by the flag or by a deck; else the first of these that has a device.
Stations open_one(const SpatterOptions& options, const std::vector<Case>& cases,
                  Resources& resources, const Ranks& ranks, Console& console) {
  std::optional<std::string_view> asked = options.request.backend;
  if (!asked && cases.front().user && cases.front().user->entry.has("backend")) {
    asked = backend_named(*cases.front().user->entry.text("backend"));
  }
  const std::vector<BackendKind> backends = all_backends();
  const StationFlags flags{.device = {"--device", options.device}, .energy = EnergyMode::kOff};
  std::string cause = "it has no such variant";
  for (const std::string_view name :
       asked ? std::vector{*asked} : std::vector<std::string_view>{"CUDA", "OpenMP"}) {
    if (std::ranges::count(cases, name, &Case::backend) == 0) continue;
    Stations stations = open_stations({&*std::ranges::find(backends, name, &BackendKind::name), 1},
                                      flags, resources, ranks);
    if (stations.open.empty()) {
      cause = stations.missing.at(name);
      continue;
    }
    if (!asked && options.verbosity > 0)
      console.note(fmt::format("Warning: No backend specified, guessing {}", name));
    return stations;
  }
  throw InputError(
      fmt::format("{} cannot run: {}. Try another -b", asked.value_or("OpenMP"), cause));
}

int measure_all(const SpatterOptions& options, const std::vector<Case>& cases,
                Laboratory& laboratory, Console& console) {
  const bool under_mpi = Ranks::under_launcher();
  if (!options.is_paper || options.verbosity > 0)
    console.print(options.is_paper ? paper_heading() : spatter_heading(under_mpi));
  std::vector<double> rates;
  bool failed = false;
  for (std::size_t config = 0; config < cases.size(); ++config) {
    const Case& c = cases[config];
    try {
      const Measurement m = laboratory.measure(c, c.runs, laboratory.burst(c));
      console.print(options.is_paper ? paper_rows(c, m) : spatter_row(config, m, under_mpi));
      if (options.verbosity > 0 && m.has_several_writers) {
        console.note(fmt::format("config {} has several writers for some cells", config));
      }
      rates.push_back(mean(m.rank_bytes_per_second()) / 1e6);
    } catch (const Skip& skip) {
      console.note(fmt::format("config {} skipped: {}", config, skip.what()));
    } catch (const Failure& failure) {
      console.note(fmt::format("config {} failed: {}", config, failure.what()));
      failed = true;
    }
  }
  if (options.aggregates && !rates.empty()) console.print(spatter_aggregate(rates));
  return failed ? kExitFailure : rates.empty() ? kExitBadInput : 0;
}

int spatter(const std::vector<std::string>& arguments, const Ranks& ranks, Console& console) {
  SpatterOptions options;
  together(ranks, [&] { options = parse_spatter_options(arguments); });
  if (options.answer) {
    console.print(*options.answer);
    return 0;
  }
  const Host host = claim_host(ranks, options.numa_node);
  std::vector<Case> cases;
  std::vector<std::string> warnings;
  together(ranks, [&] {
    cases = expand(options.request, all_backends(), ranks.size(), warnings);
    if (cases.empty()) throw InputError("--impl: the backend has no such variant");
  });
  require_same_cases(cases, ranks);
  for (const std::string& warning : warnings) console.warn(warning);
  Resources resources{host};
  Stations stations = open_one(options, cases, resources, ranks, console);
  const Station& station = stations.open.front();
  std::erase_if(cases, [&](const Case& c) { return c.backend != station.name; });
  options.aggregates =
      options.aggregates || (!options.is_paper && cases.front().user->entry.is_on("aggregate"));

  if (options.verbosity > 0) warn_of_conditions(cases, stations, host, ranks, console);
  if (!options.is_paper && options.verbosity > 0)
    console.print(spatter_preamble(station.name, station.device(), options.aggregates));
  if (!options.is_paper && options.verbosity > 1)
    console.print(spatter_configurations(cases, station.device().threads));
  catch_interrupts();
  Laboratory laboratory(stations, host, ranks, console, false);
  return measure_all(options, cases, laboratory, console);
}

}  // namespace
}  // namespace spatter

int main(int argc, char** argv) {
  return spatter::run_program("spatter",
                              [&](const spatter::Ranks& ranks, spatter::Console& console) {
                                return spatter::spatter({argv + 1, argv + argc}, ranks, console);
                              });
}
