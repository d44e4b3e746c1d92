#include "harness/report/context.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/build_info.hpp"
#include "harness/measure/all_ranks.hpp"
#include "harness/measure/library_run.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

namespace spatter {
namespace {

Json describe(const OpenDevice& open, const RunFacts& facts) {
  const Device& device = open.device();
  const abc::geometry banks =
      facts.cases.front().get<abc::geometry>("bank-geometry").value_or(device.banks);
  Json json = {{"backend", open.name}, {"name", device.name}};
  if (device.threads > 0) {
    json["threads"] = fmt::format("{}", fmt::join(threads_used(open, facts.cases), ","));
    json["thread_cpus"] = format_cpus(cpus_used(open, facts.cases));
  }
  for (const auto& [key, value] : device.details) json[key] = value;
  if (!device.uuid.empty()) json["uuid"] = device.uuid;
  if (!device.pci_bus_id.empty()) json["pci_bus_id"] = device.pci_bus_id;
  json["cache_bytes"] = std::to_string(device.cache_bytes);
  json["line_bytes"] = std::to_string(device.line_bytes);
  json["bank_geometry"] = fmt::format("{}x{}", banks.banks(), banks.cell_bytes());
  json["pages_granted"] = device.is_host ? "base" : "device";
  json["stream_source"] = open.given_stream ? "given" : "measured";
  json["energy_source"] = open.energy->name();
  return json;
}

// Whatever the user chose that changes a row, by the flag that sets it.
std::map<std::string, std::string> settings_of(const RunFacts& facts) {
  const LibraryFlags& flags = facts.flags;
  std::map<std::string, std::string> settings = {
      {"cases", digest_of_cases(facts.cases)},
      {"--benchmark_min_time", flags.exact_passes ? fmt::format("{}x", *flags.exact_passes)
                                                  : fmt::format("{}s", flags.min_seconds)},
      {"--benchmark_min_warmup_time", fmt::format("{}s", flags.warmup_seconds)},
      {"--benchmark_repetitions", std::to_string(flags.repetitions)},
      {"--benchmark_enable_random_interleaving", fmt::format("{}", flags.interleaves)},
      {"--benchmark_report_aggregates_only", fmt::format("{}", flags.files_aggregates_only())},
      {"--benchmark_time_unit", flags.time_unit.value_or("ns")}};
  std::string& context = settings["--benchmark_context"];
  for (const auto& [key, value] : flags.context)
    context += fmt::format("{}{}={}", context.empty() ? "" : ",", key, value);
  for (const OpenDevice& open : facts.devices.open) {
    settings[fmt::format("--stream for {}", open.name)] =
        open.given_stream ? fmt::format("{}", *open.given_stream / 1e6) : "measured";
    settings[fmt::format("--energy for {}", open.name)] = open.energy->name();
  }
  return settings;
}

}  // namespace

std::set<int> threads_used(const OpenDevice& open, const std::vector<Case>& cases) {
  std::set<int> counts;
  for (const Case& c : cases) {
    if (c.backend == open.name)
      counts.insert(c.threads() > 0 ? c.threads() : open.device().threads);
  }
  counts.erase(0);
  return counts;
}

std::vector<int> cpus_used(const OpenDevice& open, const std::vector<Case>& cases) {
  std::set<int> cpus;
  for (const int threads : threads_used(open, cases)) {
    const std::vector<int> own = open.backend->cpus_of(threads);
    cpus.insert(own.begin(), own.end());
  }
  return {cpus.begin(), cpus.end()};
}

std::string digest_of_cases(const std::vector<Case>& cases) {
  std::map<const UserPattern*, std::uint64_t> patterns = {{nullptr, 0}};
  std::uint64_t digest = 0;
  for (const Case& c : cases) {
    const auto [pattern, is_new] = patterns.try_emplace(c.user.get());
    if (is_new) pattern->second = digest_of(c.user->pattern);
    digest = digest * 31 + std::hash<std::string>()(fmt::format("{} {} {} {}", c.name(), c.runs,
                                                                c.threads(), pattern->second));
  }
  return fmt::format("{:016x}", digest);
}

Json context_of(const RunFacts& facts) {
  Json context = library_context();
  // The user's keys come first, so that they cannot replace ours.
  for (const auto& [key, value] : facts.flags.context) context.emplace(key, value);
  context["spatter_format"] = "1";
  context["spatter_version"] = version();
  context["compiler"] = kCompiler;
  context["compiler_flags"] = without_folders(kCompilerFlags);
  context["build_type"] = kBuildType;
  context["seed"] = std::to_string(facts.seed);
  context["numa_nodes"] = format_cpus(facts.host.topology.numa_nodes());
  context["numa_binding"] = facts.host.numa_node ? std::to_string(*facts.host.numa_node) : "none";
  context["ranks"] = std::to_string(world().size());
  if (world().size() > 1) {
    context["mpi_library"] = world().library();
    context["hosts"] = std::set(world().hosts().begin(), world().hosts().end());
  }
  context["devices"] = Json::array();
  for (const OpenDevice& open : facts.devices.open)
    context["devices"].push_back(describe(open, facts));
  context["missing_backends"] = Json::object();
  for (const auto& [backend, cause] : facts.devices.missing)
    context["missing_backends"][std::string(backend)] = without_folders(cause);
  context["spatter_settings"] = settings_of(facts);
  context["warnings"] = Json::array();
  context["interrupted"] = true;  // until the run has ended
  return context;
}

}  // namespace spatter
