#include "harness/programs/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "harness/cases/expand.hpp"
#include "harness/cases/export.hpp"
#include "harness/cases/filter.hpp"
#include "harness/explain/export.hpp"
#include "harness/explain/gpu_entries.hpp"
#include "harness/explain/subject.hpp"
#include "harness/measure/all_ranks.hpp"
#include "harness/programs/bench_options.hpp"
#include "harness/programs/program.hpp"
#include "harness/programs/suite.hpp"
#include "harness/programs/take_turns.hpp"
#include "platform/atomic_file.hpp"
#include "platform/signals.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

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
      for (const Device& device : kind.devices(host)) {
        const std::string cpus = fmt::format("CPUs {}, ", format_cpus(host.topology.cpus()));
        text += fmt::format("{}:{}  {}: {}{}\n", kind.name, number++, device.name,
                            device.threads > 0 ? cpus : "", device.summary);
      }
    } catch (const std::runtime_error& error) {
      text += fmt::format("{}  {}\n", kind.name, error.what());
    }
  }
  return text;
}

// Found before anything runs, so it is bad usage.
void require_output(const std::filesystem::path& path, const BenchOptions& options) {
  std::vector<std::filesystem::path> inputs = options.request.decks;
  std::ranges::copy(options.request.matrices, std::back_inserter(inputs));
  for (const char* key : {"pattern-gather", "pattern-scatter", "offsets"})
    inputs.push_back(options.request.file_of(key).value_or(""));
  const PerBackend& stream = options.devices.stream;
  if (stream.bare) inputs.emplace_back(*stream.bare);
  for (const auto& [backend, log] : stream.named) inputs.emplace_back(log);
  require_outputs({path}, inputs);
}

// Also keeps those of the `plain` BENCHMARKs that are selected.
std::vector<Case> select_cases(const BenchOptions& options, const Backends& backends,
                               const Host& host, std::vector<std::string>& plain,
                               Console& console) {
  std::vector<Case> cases;
  Remarks remarks;
  on_all_ranks([&] {
    if (!options.explains && !options.export_deck) plain = plain_benchmarks();
    cases = expand(options.request, backends, world().size(), remarks);
    apply_filter(options.library.filter, cases, plain);
    if (options.explains) explain::keep_explainable(options.request, host, cases);
    if (options.library.interleaves && world().size() > 1) {
      throw InputError(
          "--benchmark_enable_random_interleaving would put the ranks in different cases");
    }
    if (options.takes_turns && world().size() > 1) throw InputError("--take-turns is for one rank");
  });
  require_same_cases(cases);
  for (const std::string& note : remarks.notes) console.note("read " + note);
  for (const std::string& warning : remarks.warnings) console.warn(warning);
  return cases;
}

void write_deck(const BenchOptions& options, const std::vector<Case>& cases, Console& console) {
  const std::filesystem::path& path = *options.export_deck;
  std::vector<std::string> warnings;
  on_all_ranks([&] {
    if (!world().is_root()) return;
    require_output(path, options);
    write_atomically(path, [&](std::ostream& out) { export_deck(out, cases, warnings); });
  });
  for (const std::string& warning : warnings) console.warn(warning);
}

void write_exports(const BenchOptions& options, const std::vector<Case>& cases, Console& console) {
  if (const auto& folder = options.export_permutations) {
    for (const auto& file : explain::export_permutations(*folder, cases))
      console.note("wrote " + file.string());
  }
  if (options.export_deck)
    write_deck(options, options.explains ? explain::with_reorderings(cases) : cases, console);
}

[[noreturn]] void refuse_missing(const OpenDevices& devices, const BenchOptions& options,
                                 const Backends& backends, const Host& host) {
  std::vector<std::string> causes;
  causes.reserve(devices.missing.size());
  for (const auto& [name, cause] : devices.missing)
    causes.push_back(fmt::format("{} cannot run: {}", name, cause));
  std::string advice;
  for (const BackendKind& kind : backends) {
    if (!advice.empty() || devices.missing.contains(kind.name) || !has_device(kind, host)) continue;
    const std::string_view missing = devices.missing.begin()->first;
    std::string filter = options.library.filter;
    const std::size_t at = devices.missing.size() == 1 ? filter.find(missing) : std::string::npos;
    filter = at != std::string::npos ? filter.replace(at, missing.size(), kind.name)
                                     : std::string(kind.name);
    advice = options.request.backend
                 ? fmt::format(". Try --backend={}", kind.name)
                 : fmt::format(". Try --benchmark_filter={}", shell_word(filter));
  }
  throw InputError(fmt::format("{}{}", fmt::join(causes, "; "), advice));
}

// Opens the backends that the cases need, and drops the cases of those that have no device.
OpenDevices open_for(std::vector<Case>& cases, const BenchOptions& options,
                     const Backends& backends, Resources& resources, Console& console) {
  Backends wanted = backends;
  std::erase_if(wanted, [&](const BackendKind& kind) {
    return std::ranges::count(cases, kind.name, &Case::backend) == 0;
  });
  OpenDevices devices = open_devices(wanted, options.devices, resources);
  if (devices.open.empty()) refuse_missing(devices, options, backends, resources.host);
  std::erase_if(cases, [&](const Case& c) { return devices.missing.contains(c.backend); });
  for (const auto& [name, cause] : devices.missing)
    console.note(fmt::format("{} is left out: {}", name, cause));
  std::erase_if(cases, [&](const Case& c) {
    if (!c.needs_gpu && !c.needs_cpu) return false;
    return on_any_rank(devices.of(c.backend).device().is_host) ? c.needs_gpu : c.needs_cpu;
  });
  if (cases.empty())
    throw InputError("the selected cases are for GPUs; give --elements to run their size on a CPU");
  for (const auto& [key, settings] : options.request.given) {
    const auto needs = settings.front().parameter->needs;
    const auto has_it = [&, key = key](const Case& c) { return c.find(key) != nullptr; };
    if (needs == nullptr || std::ranges::any_of(cases, has_it)) continue;
    throw InputError(
        fmt::format("--{0} needs {1}, and no {1} case is left to run", key, backends_that(needs)));
  }
  return devices;
}

int bench(const std::vector<std::string>& arguments, const Backends& backends, Console& console) {
  BenchOptions options;
  on_all_ranks([&] { options = parse_bench_options(arguments, backends); });
  if (options.answer) {
    console.print(*options.answer);
    return 0;
  }
  const Host host = claim_host(options.numa_node);
  if (options.lists_devices) {
    console.print(list_devices(backends, host));
    return 0;
  }
  std::vector<std::string> plain;
  std::vector<Case> cases = select_cases(options, backends, host, plain, console);
  if (options.export_deck || options.export_permutations) {
    write_exports(options, cases, console);
    return 0;
  }
  Resources resources{host};
  OpenDevices devices =
      cases.empty() ? OpenDevices() : open_for(cases, options, backends, resources, console);
  std::vector<Case> counted;
  if (options.explains) {
    if (!options.request.backend) {
      counted = explain::take_gpu_entries_off_the_host(cases, devices);
      explain::keep_timed_loops_on_the_host(cases, devices);
    }
    for (const std::string& note : explain::keep_one_backend_for_the_host(cases, devices))
      console.note(note);
  }
  if (options.library.lists) {
    std::string names;
    for (const std::string& name : plain) names += name + '\n';
    for (const Case& c : counted) names += c.name() + '\n';
    for (const Case& c : cases) names += c.name() + '\n';
    console.print(names);
    return 0;
  }
  if (options.takes_turns) {
    warn_of_conditions(cases, devices, host, console);
    take_turns(cases, plain, devices, resources, console);
    return 0;
  }
  on_all_ranks([&] {
    if (options.resumes && !options.library.has_resumable_file())
      throw InputError("--resume needs --benchmark_out=FILE, in the format json");
  });
  if (!options.library.out.empty()) {
    on_all_ranks([&] {
      if (world().is_root()) require_output(options.library.out, options);
    });
    std::signal(SIGPIPE, SIG_IGN);  // a closed pager must not cost the result file
  }
  std::signal(SIGXFSZ, SIG_IGN);
  catch_signals();
  warn_of_conditions(cases, devices, host, console);
  const LibraryFlags& library = options.library;
  CaseRunner runner(devices, resources, console,
                    {.effort = {.min_seconds = library.min_seconds},
                     .exact_passes = library.exact_passes.value_or(0),
                     .warmup_seconds = library.warmup_seconds});
  const RunFacts facts{devices, host, cases, library, options.request.seed()};
  return run_suite(options, facts, plain, explain::count_entries(counted),
                   {devices, resources, runner, console, library});
}

}  // namespace

int run_spatter_bench(int argc, char** argv, const Backends& backends) {
  return run_program("spatter_bench", [&](Console& console) {
    return bench({argv + 1, argv + argc}, backends, console);
  });
}

}  // namespace spatter
