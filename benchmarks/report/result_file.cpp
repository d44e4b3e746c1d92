#include "benchmarks/report/result_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/measure/label.hpp"
#include "benchmarks/report/library_run.hpp"

namespace spatter {
namespace {

using Json = nlohmann::ordered_json;

std::string pages_granted(const OpenDevice& open, const CaseRunner& runner) {
  if (!open.device().is_host) return "device";
  const auto found = runner.huge_fractions().find(open.name);
  if (found == runner.huge_fractions().end() || found->second == 0) return "base";
  return found->second >= kEnoughHugePages ? "huge" : "mixed";
}

Json describe(const OpenDevice& open, const RunFacts& facts) {
  const Device& device = open.device();
  const abc::geometry banks =
      facts.cases.front().get<abc::geometry>("bank-geometry").value_or(device.banks);
  Json json = {{"backend", open.name}, {"name", device.name}};
  if (device.threads > 0) json["threads"] = threads_used(open, facts.cases);
  for (const auto& [key, value] : device.details) json[key] = value;
  if (!device.uuid.empty()) json["uuid"] = device.uuid;
  if (!device.pci_bus_id.empty()) json["pci_bus_id"] = device.pci_bus_id;
  json["cache_bytes"] = std::to_string(device.cache_bytes);
  json["line_bytes"] = std::to_string(device.line_bytes);
  json["bank_geometry"] = fmt::format("{}x{}", banks.banks(), banks.cell_bytes());
  json["pages_granted"] = pages_granted(open, facts.runner);
  json["stream_source"] = open.given_stream ? "given" : "measured";
  json["energy_source"] = open.energy->name();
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
    context["missing_backends"][std::string(backend)] = cause;
  context["warnings"] = facts.warnings;
  context["interrupted"] = outcome.signal.has_value();
}

// With the keys of Google Benchmark's own reporter. One thread's CPU time would mean nothing.
Json json_of(const Row& row, std::size_t family, std::size_t instance, const LibraryFlags& flags) {
  const bool is_aggregate = !row.aggregate.empty();
  Json json = {{"name", row.name()},
               {"family_index", family},
               {"per_family_instance_index", instance},
               {"run_name", row.run_name},
               {"run_type", is_aggregate ? "aggregate" : "iteration"},
               {"repetitions", flags.repetitions}};
  if (!is_aggregate) json["repetition_index"] = row.repetition;
  json["threads"] = 1;
  if (is_aggregate) {
    json["aggregate_name"] = row.aggregate;
    json["aggregate_unit"] = row.aggregate == "cv" ? "percentage" : "time";
  }
  json["iterations"] = row.iterations;
  json["real_time"] = row.time;
  json["cpu_time"] = row.time;
  json["time_unit"] = flags.time_unit.value_or("ns");
  for (const auto& [counter, value] : row.counters) json[counter] = value;
  if (!row.label.empty()) json["label"] = row.label;
  return json;
}

Json json_of_rows(const RunOutcome& outcome, const LibraryFlags& flags, bool aggregates_only) {
  Json rows = Json::array();
  std::map<std::string, std::pair<std::size_t, std::size_t>> families;  // number, and cases so far
  for (const CaseReport& report : outcome.cases) {
    auto& [family, instances] =
        families.try_emplace(report.c->stem(), families.size(), 0).first->second;
    for (const Row& row : report.rows) {
      if (!aggregates_only || !row.aggregate.empty())
        rows.push_back(json_of(row, family, instances, flags));
    }
    ++instances;
  }
  return rows;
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

std::string threads_used(const OpenDevice& open, const std::vector<Case>& cases) {
  std::set<int> counts;
  for (const Case& c : cases) {
    if (c.backend == open.name)
      counts.insert(c.threads() > 0 ? c.threads() : open.device().threads);
  }
  counts.erase(0);
  return fmt::format("{}", fmt::join(counts, ","));
}

std::string result_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only) {
  Json result = Json::parse(library_context());
  add_context(result["context"], outcome, facts);
  result["benchmarks"] = json_of_rows(outcome, facts.flags, aggregates_only);
  result["not_measured"] = Json::array();
  for (const auto& [c, rows, missing] : outcome.cases) {
    if (!missing) continue;
    result["not_measured"].push_back(
        {{"name", c->name()}, {"status", missing->status()}, {"reason", missing->reason}});
  }
  return result.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string result_csv(const RunOutcome& outcome, const LibraryFlags& flags, bool aggregates_only) {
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
                                   "rank_max_bytes_per_second",
                                   "ns_per_access",
                                   "line_bandwidth_pct",
                                   "bytes_per_second_low",
                                   "bytes_per_second_high",
                                   "speedup",
                                   "speedup_low",
                                   "speedup_high",
                                   "repeated_rounds"};
  std::string text = fmt::format("{}\n", fmt::join(kColumns, ","));
  for (const Json& row : json_of_rows(outcome, flags, aggregates_only)) {
    std::array<std::string, kColumns.size()> cells;
    std::ranges::transform(kColumns, cells.begin(),
                           [&](const char* key) { return csv_cell(row, key); });
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace spatter
