#include "benchmarks/programs/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/agreement.hpp"
#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"
#include "platform/conditions.hpp"
#include "platform/system_files.hpp"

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

}  // namespace

int run_program(std::string_view name, const std::function<int(const Ranks&, Console&)>& body) {
  std::optional<Ranks> ranks;
  const auto complain = [&](const std::exception& error, bool every_rank_knows) {
    Console(!every_rank_knows || ranks->is_root()).note(fmt::format("{}: {}", name, error.what()));
  };
  try {
    ranks.emplace();
    Console console(ranks->is_root());
    const int code = body(*ranks, console);
    together(*ranks, [] {
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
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
    if (!ranks) return kExitBadInput;
    ranks->abort_others(kExitFailure);
    return kExitFailure;
  }
}

Host claim_host(const Ranks& ranks, std::optional<int> numa_node) {
  std::optional<Host> host;
  together(ranks, [&] {
    host.emplace(Host{.topology = {}, .numa_node = numa_node});
    try {
      if (numa_node) host->topology.bind_to_node(*numa_node);
    } catch (const std::runtime_error& error) {
      throw InputError(std::string("--numa-node: ") + error.what());
    }
  });
  host->share_with(ranks);
  return *host;
}

void require_same_cases(const std::vector<Case>& cases, const Ranks& ranks) {
  if (ranks.size() == 1) return;
  std::size_t digest = 0;
  for (const Case& c : cases)
    digest = digest * 31 + std::hash<std::string>()(fmt::format("{} {}", c.name(), c.runs));
  const auto digests = ranks.gather(std::to_string(digest));
  if (std::ranges::count(digests, digests.front()) < ranks.size())
    throw InputError("the ranks were given different flags or files");
}

void warn_of_conditions(const std::vector<Case>& cases, const Stations& stations, const Host& host,
                        const Ranks& ranks, Console& console) {
  if (!kIsFitToMeasure)
    console.warn(
        "this build is not optimised, or has sanitizers, so its figures are too low; use a Release "
        "build");
  std::vector<std::string> warnings;
  int threads = 0;
  bool uses_host = false;
  for (const Station& station : stations.open) {
    const Device& device = station.device();
    uses_host = uses_host || device.is_host;
    warnings.insert(warnings.end(), device.warnings.begin(), device.warnings.end());
    if (device.cache_bytes == 0) {
      warnings.push_back(
          fmt::format("the cache of {} has no known size, so {} is assumed; --worksets sets the "
                      "number of buffers",
                      device.name, format_bytes(kAssumedCache)));
    }
    for (const Case& c : cases) {
      if (c.backend == station.name)
        threads = std::max(threads, c.threads > 0 ? c.threads : device.threads);
    }
  }
  ranks.wait_for_all();  // a rank that still spins here would make the machine look busy
  if (uses_host) std::ranges::move(host_warnings(host, threads), std::back_inserter(warnings));
  const auto all = ranks.gather(fmt::format("{}", fmt::join(warnings, "\n")));
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const std::string_view warning : split(all[rank], '\n')) {
      if (!warning.empty())
        console.warn(ranks.size() > 1 ? fmt::format("{}: {}", ranks.hosts()[rank], warning)
                                      : std::string(warning));
    }
  }
}

}  // namespace spatter
