#include "benchmarks/report/result_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "benchmarks/build_info.hpp"

namespace spatter {
namespace {

using Json = nlohmann::ordered_json;

std::string pages_granted(const Station& station, const Laboratory& laboratory) {
  if (!station.device().is_host) return "device";
  const auto found = laboratory.huge_fractions().find(station.name);
  if (found == laboratory.huge_fractions().end() || found->second == 0) return "base";
  return found->second >= kEnoughHugePages ? "huge" : "mixed";
}

Json describe(const Station& station, const RunFacts& facts) {
  const Device& device = station.device();
  const abc::geometry banks = facts.cases.front().banks.value_or(device.banks);
  Json json = {{"backend", station.name}, {"name", device.name}};
  if (device.threads > 0) json["threads"] = threads_used(station, facts.cases);
  for (const auto& [key, value] : device.details) json[key] = value;
  if (!device.pci_bus_id.empty()) json["pci_bus_id"] = device.pci_bus_id;
  json["cache_bytes"] = std::to_string(device.cache_bytes);
  json["line_bytes"] = std::to_string(device.line_bytes);
  json["bank_geometry"] = fmt::format("{}x{}", banks.banks(), banks.cell_bytes());
  json["pages_granted"] = pages_granted(station, facts.laboratory);
  json["stream_source"] = station.given_stream ? "given" : "measured";
  json["energy_source"] = station.energy->name();
  return json;
}

void add_context(Json& context, const RunOutcome& outcome, const RunFacts& facts) {
  // The user's keys come first, so that they cannot replace ours.
  for (const auto& [key, value] : facts.flags.context) context.emplace(key, value);
  context["spatter_format"] = "1";
  context["spatter_version"] = kVersion;
  context["compiler"] = kCompiler;
  context["compiler_flags"] = kCompilerFlags;
  context["build_type"] = kBuildType;
  context["seed"] = std::to_string(facts.cases.front().seed);
  context["numa_nodes"] = format_cpus(facts.host.topology.numa_nodes());
  context["numa_binding"] = facts.host.numa_node ? std::to_string(*facts.host.numa_node) : "none";
  context["ranks"] = std::to_string(facts.ranks.size());
  if (facts.ranks.size() > 1) {
    context["mpi_library"] = facts.ranks.library();
    context["hosts"] = std::set(facts.ranks.hosts().begin(), facts.ranks.hosts().end());
  }
  context["devices"] = Json::array();
  for (const Station& station : facts.stations.open)
    context["devices"].push_back(describe(station, facts));
  context["missing_backends"] = Json::object();
  for (const auto& [backend, cause] : facts.stations.missing)
    context["missing_backends"][std::string(backend)] = cause;
  context["warnings"] = facts.warnings;
  context["interrupted"] = outcome.signal.has_value();
}

// A spreadsheet would take text that starts like a formula for one.
std::string csv_cell(const Json& row, const char* key) {
  if (!row.contains(key)) return {};
  if (!row[key].is_string()) return row[key].dump();
  const auto text = row[key].get<std::string>();
  std::string cell = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

std::string threads_used(const Station& station, const std::vector<Case>& cases) {
  std::set<int> counts;
  for (const Case& c : cases) {
    if (c.backend == station.name)
      counts.insert(c.threads > 0 ? c.threads : station.device().threads);
  }
  counts.erase(0);
  return fmt::format("{}", fmt::join(counts, ","));
}

std::string result_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only) {
  Json result = Json::parse(outcome.json);
  add_context(result["context"], outcome, facts);
  if (aggregates_only) {
    std::erase_if(result["benchmarks"].get_ref<Json::array_t&>(),
                  [](const Json& row) { return row["run_type"] != "aggregate"; });
  }
  result["not_measured"] = Json::array();
  for (const NotMeasured& missing : outcome.not_measured) {
    result["not_measured"].push_back(
        {{"name", missing.name}, {"status", missing.status}, {"reason", missing.reason}});
  }
  return result.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string result_csv(const std::string& json) {
  // Google Benchmark's own columns, then the counters.
  constexpr std::array kColumns = {"name",
                                   "iterations",
                                   "real_time",
                                   "cpu_time",
                                   "time_unit",
                                   "bytes_per_second",
                                   "items_per_second",
                                   "label",
                                   "error_occurred",
                                   "error_message",
                                   "bytes_moved",
                                   "best_bytes_per_second",
                                   "stream_bytes_per_second",
                                   "effective_bandwidth_pct",
                                   "bytes_per_joule",
                                   "watts",
                                   "index_bytes",
                                   "line_bytes",
                                   "noise_pct",
                                   "rank_mean_bytes_per_second",
                                   "rank_min_bytes_per_second",
                                   "rank_max_bytes_per_second"};
  std::string text = fmt::format("{}\n", fmt::join(kColumns, ","));
  const Json result = Json::parse(json);
  for (const Json& row : result["benchmarks"]) {
    std::array<std::string, kColumns.size()> cells;
    std::ranges::transform(kColumns, cells.begin(),
                           [&](const char* key) { return csv_cell(row, key); });
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace spatter
