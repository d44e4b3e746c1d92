#include "harness/programs/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "harness/build_info.hpp"
#include "harness/measure/all_ranks.hpp"
#include "harness/measure/planning.hpp"
#include "harness/report/context.hpp"
#include "platform/conditions.hpp"
#include "platform/system_files.hpp"
#include "text/columns.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

std::vector<std::string> host_warnings(const Host& host, int threads) {
  const Topology& topology = host.topology;
  std::vector<std::string> warnings;
  for (const auto& warning : {governor_warning(system_root(), topology.cpus()),
                              busy_warning(system_root(), topology.cpus()),
                              quota_warning(system_root(), threads * host.ranks_on_node)}) {
    if (warning) warnings.push_back(*warning);
  }
  if (threads > topology.cores()) {
    warnings.push_back(
        fmt::format("{} threads share {} allowed core{}; lower --threads, or allow more cores "
                    "(under mpirun: --map-by slot:PE={})",
                    threads, topology.cores(), topology.cores() == 1 ? "" : "s", threads));
  }
  if (host.ranks_sharing_core > 1)
    warnings.emplace_back(
        "there are more ranks than cores, so their figures mean little; start fewer");
  if (const auto nodes = topology.numa_nodes(); nodes.size() > 1) {
    warnings.push_back(fmt::format(
        "the run spans NUMA nodes {}; to measure one, as the paper does, add --numa-node={}",
        format_cpus(nodes), nodes.front()));
  }
  return warnings;
}

std::vector<std::string> placement_warnings(const Topology& topology, int threads,
                                            const std::vector<int>& cpus) {
  std::vector<std::string> warnings;
  const int cores = topology.cores_of(cpus);
  if (cores > 0 && cores < std::min(threads, topology.cores())) {
    warnings.push_back(fmt::format(
        "OpenMP's variables put {} threads on {} (CPU {}) of the {} allowed; unset OMP_PROC_BIND, "
        "OMP_PLACES and GOMP_CPU_AFFINITY for one thread on each",
        threads, counted(cores, "core"), format_cpus(cpus), topology.cores()));
  }
  if (const auto kinds = topology.kinds_of_core(cpus); kinds.size() > 1) {
    warnings.push_back(fmt::format(
        "the threads are on {} kinds of core, and each pass waits for the slowest (CPUs {}); to "
        "measure the fastest, run under taskset -c {}",
        kinds.size(), format_cpus(kinds.front()), format_cpus(kinds.back())));
  }
  return warnings;
}

}  // namespace

int run_program(std::string_view name, const std::function<int(Console&)>& body) {
  const auto complain = [&](const std::exception& error, bool every_rank_knows) {
    Console(!every_rank_knows || world().is_root()).note(fmt::format("{}: {}", name, error.what()));
  };
  try {
    world();
  } catch (const std::exception& error) {
    complain(error, false);
    return kExitBadInput;
  }
  const std::unique_ptr<const Ranks, void (*)(const Ranks*)> ending(
      &world(), [](const Ranks*) { end_world(); });
  try {
    Console console(world().is_root());
    const int code = body(console);
    on_all_ranks([&] {
      // After a hang-up there is no terminal to write to.
      if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && code < kExitSignalBase)
        throw std::runtime_error("cannot write to standard output");
    });
    return code;
  } catch (const InputError& error) {
    complain(error, true);
    return kExitBadInput;
  } catch (const Skip& error) {
    complain(error, true);
    return kExitBadInput;
  } catch (const Failure& error) {
    complain(error, true);
    return kExitFailure;
  } catch (const Interrupted& stop) {
    return kExitSignalBase + stop.signal;
  } catch (const std::exception& error) {
    complain(error, false);
    world().abort_others(kExitFailure);
    return kExitFailure;
  }
}

Host claim_host(std::optional<int> numa_node) {
  std::optional<Host> host;
  on_all_ranks([&] {
    host.emplace(Host{.topology = {}, .numa_node = numa_node});
    try {
      if (numa_node) host->topology.bind_to_node(*numa_node);
    } catch (const std::runtime_error& error) {
      throw InputError(std::string("--numa-node: ") + error.what());
    }
  });
  host->share_with(world());
  return *host;
}

void require_same_cases(const std::vector<Case>& cases) {
  if (world().size() == 1) return;
  const auto digests = world().gather(digest_of_cases(cases));
  if (std::ranges::count(digests, digests.front()) < world().size())
    throw InputError("the ranks were given different flags or files");
}

void warn_of_conditions(const std::vector<Case>& cases, const OpenDevices& devices,
                        const Host& host, Console& console) {
  if (!kIsFitToMeasure)
    console.warn(
        "this build is not optimised, or has sanitizers, so its figures are too low; use a Release "
        "build");
  std::vector<std::string> warnings = devices.warnings;
  int threads = 0;
  bool uses_host = false;
  for (const OpenDevice& open : devices.open) {
    const Device& device = open.device();
    uses_host = uses_host || device.is_host;
    warnings.insert(warnings.end(), device.warnings.begin(), device.warnings.end());
    if (device.cache_bytes == 0) {
      warnings.push_back(
          fmt::format("the cache of {} has no known size, so {} is assumed; --worksets sets the "
                      "number of buffers",
                      device.name, format_bytes(kAssumedCache)));
    }
    for (const int count : threads_used(open, cases)) {
      threads = std::max(threads, count);
      std::ranges::move(placement_warnings(host.topology, count, open.backend->cpus_of(count)),
                        std::back_inserter(warnings));
    }
    for (const Case& c : cases) {
      if (c.backend != open.name) continue;
      const auto warning = device.variant_warnings.find(c.text("impl"));
      if (warning != device.variant_warnings.end() &&
          std::ranges::count(warnings, warning->second) == 0)
        warnings.push_back(warning->second);
    }
  }
  world().wait_for_all();  // a rank that still spins here would make the machine look busy
  if (uses_host) std::ranges::move(host_warnings(host, threads), std::back_inserter(warnings));
  const auto all = world().gather(fmt::format("{}", fmt::join(warnings, "\n")));
  for (int rank = 0; rank < world().size(); ++rank) {
    for (const std::string_view warning : split(all[rank], '\n')) {
      if (!warning.empty())
        console.warn(world().size() > 1 ? fmt::format("{}: {}", world().hosts()[rank], warning)
                                        : std::string(warning));
    }
  }
}

}  // namespace spatter
