#include "benchmarks/programs/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "benchmarks/cases/expand.hpp"
#include "benchmarks/cases/export.hpp"
#include "benchmarks/cases/filter.hpp"
#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/programs/bench_options.hpp"
#include "benchmarks/programs/program.hpp"
#include "benchmarks/report/report.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"
#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

using Backends = std::vector<BackendKind>;

bool has_device(const BackendKind& kind, const Host& host) {
  try {
    return !kind.devices(host).empty();
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::string list_devices(const Backends& backends, const Host& host) {
  std::string text;
  for (const BackendKind& kind : backends) {
    try {
      int number = 0;
      for (const Device& device : kind.devices(host))
        text += fmt::format("{}:{}  {}: {}\n", kind.name, number++, device.name, device.summary);
    } catch (const std::runtime_error& error) {
      text += fmt::format("{}  {}\n", kind.name, error.what());
    }
  }
  return text;
}

// Found before anything runs, so it is bad usage.
void require_output(const std::filesystem::path& path) {
  try {
    require_writable(path);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

std::vector<Case> select_cases(const BenchOptions& options, const Backends& backends,
                               const Ranks& ranks, Console& console) {
  std::vector<Case> cases;
  std::vector<std::string> warnings;
  together(ranks, [&] {
    cases =
        filtered(expand(options.request, backends, ranks.size(), warnings), options.library.filter);
    if (options.library.interleaves && ranks.size() > 1) {
      throw InputError(
          "--benchmark_enable_random_interleaving would put the ranks in different cases");
    }
  });
  require_same_cases(cases, ranks);
  for (const std::string& warning : warnings) console.warn(warning);
  return cases;
}

void write_deck(const std::filesystem::path& path, const std::vector<Case>& cases,
                const Ranks& ranks, Console& console) {
  std::vector<std::string> warnings;
  together(ranks, [&] {
    if (!ranks.is_root()) return;
    require_output(path);
    write_atomically(path, [&](std::ostream& out) { export_deck(out, cases, warnings); });
  });
  for (const std::string& warning : warnings) console.warn(warning);
}

[[noreturn]] void refuse_missing(const Stations& stations, const BenchOptions& options,
                                 const Backends& backends, const Host& host) {
  std::vector<std::string> causes;
  causes.reserve(stations.missing.size());
  for (const auto& [name, cause] : stations.missing)
    causes.push_back(fmt::format("{} cannot run: {}", name, cause));
  std::string advice;
  for (const BackendKind& kind : backends) {
    if (!advice.empty() || stations.missing.contains(kind.name) || !has_device(kind, host))
      continue;
    const std::string_view missing = stations.missing.begin()->first;
    std::string filter = options.library.filter;
    const std::size_t at = stations.missing.size() == 1 ? filter.find(missing) : std::string::npos;
    filter = at != std::string::npos ? filter.replace(at, missing.size(), kind.name)
                                     : std::string(kind.name);
    advice = options.request.backend
                 ? fmt::format(". Try --backend={}", kind.name)
                 : fmt::format(". Try --benchmark_filter={}", shell_word(filter));
  }
  throw InputError(fmt::format("{}{}", fmt::join(causes, "; "), advice));
}

// Opens the backends that the cases need, and drops the cases of those that have no device.
Stations open_for(std::vector<Case>& cases, const BenchOptions& options, const Backends& backends,
                  Resources& resources, const Ranks& ranks, Console& console) {
  Backends wanted = backends;
  std::erase_if(wanted, [&](const BackendKind& kind) {
    return std::ranges::count(cases, kind.name, &Case::backend) == 0;
  });
  Stations stations = open_stations(wanted, options.stations, resources, ranks);
  if (stations.open.empty()) refuse_missing(stations, options, backends, resources.host);
  std::erase_if(cases, [&](const Case& c) { return stations.missing.contains(c.backend); });
  for (const auto& [name, cause] : stations.missing)
    console.note(fmt::format("{} is left out: {}", name, cause));
  if (options.request.persist &&
      std::ranges::none_of(cases, [](const Case& c) { return c.persist.has_value(); })) {
    throw InputError("--l2-persist needs CUDA, and no CUDA case is left to run");
  }
  if (!options.request.threads.empty() && std::ranges::none_of(cases, &Case::names_threads)) {
    throw InputError(
        "--threads needs OpenMP, and no OpenMP case is selected; confine OpenCL with taskset");
  }
  return stations;
}

int bench(const std::string& program, const std::vector<std::string>& arguments,
          const Backends& backends, const Ranks& ranks, Console& console) {
  BenchOptions options;
  together(ranks, [&] { options = parse_bench_options(arguments, backends); });
  if (options.answer) {
    console.print(*options.answer);
    return 0;
  }
  const Host host = claim_host(ranks, options.numa_node);
  if (options.lists_devices) {
    console.print(list_devices(backends, host));
    return 0;
  }
  std::vector<Case> cases = select_cases(options, backends, ranks, console);
  if (options.export_deck) {
    write_deck(*options.export_deck, cases, ranks, console);
    return 0;
  }
  Resources resources{host};
  Stations stations = open_for(cases, options, backends, resources, ranks, console);
  if (options.library.lists) {
    std::string names;
    for (const Case& c : cases) names += c.name() + '\n';
    console.print(names);
    return 0;
  }
  if (!options.library.out.empty()) {
    together(ranks, [&] {
      if (ranks.is_root()) require_output(options.library.out);
    });
    std::signal(SIGPIPE, SIG_IGN);  // a closed pager must not cost the result file
  }
  std::signal(SIGXFSZ, SIG_IGN);
  catch_interrupts();
  warn_of_conditions(cases, stations, host, ranks, console);
  Laboratory laboratory(stations, host, ranks, console, true);
  const RunOutcome outcome = run_and_report(
      program, {stations, laboratory, host, ranks, cases, console.warnings(), options.library},
      laboratory, console);
  if (outcome.signal) return kExitSignalBase + *outcome.signal;
  return outcome.failed > 0 ? kExitFailure : 0;
}

}  // namespace

int run_spatter_bench(int argc, char** argv, const Backends& backends) {
  return run_program("spatter_bench", [&](const Ranks& ranks, Console& console) {
    return bench(argv[0], {argv + 1, argv + argc}, backends, ranks, console);
  });
}

}  // namespace spatter
