#include "benchmarks/report/result_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/report/library_run.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Json = nlohmann::ordered_json;

std::string known_of(const OpenDevice& open, const std::map<std::string_view, std::string>& values,
                     const char* otherwise) {
  return values.contains(open.name) ? values.at(open.name) : otherwise;
}

Json describe(const OpenDevice& open, const RunOutcome& outcome, const RunFacts& facts) {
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
  json["pages_granted"] = device.is_host ? known_of(open, outcome.pages_granted, "base") : "device";
  json["stream_source"] = open.given_stream ? "given" : "measured";
  json["energy_source"] = known_of(open, outcome.energy_sources, "none");
  return json;
}

void add_context(Json& context, const RunOutcome& outcome, const RunFacts& facts) {
  // The user's keys come first, so that they cannot replace ours.
  for (const auto& [key, value] : facts.flags.context) context.emplace(key, value);
  context["spatter_format"] = "1";
  context["spatter_version"] = kVersion;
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
    context["devices"].push_back(describe(open, outcome, facts));
  context["missing_backends"] = Json::object();
  for (const auto& [backend, cause] : facts.devices.missing)
    context["missing_backends"][std::string(backend)] = without_folders(cause);
  context["spatter_settings"] = outcome.settings;
  if (outcome.resumed > 0) {
    context["spatter_resumed"] = outcome.resumed;
    context["date"] = outcome.first_date;
  }
  context["warnings"] = Json::array();
  std::set<std::string_view> said;  // a resumed run may warn of the same again
  for (const std::string& warning : outcome.warnings) {
    if (said.insert(warning).second) context["warnings"].push_back(without_folders(warning));
  }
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

Json json_of(const explain::Explanation& explanation) {
  Json changes = Json::array();
  for (const explain::Finding& finding : explanation.findings) {
    changes.push_back({{"change", finding.change},
                       {"speedup", finding.speedup.value},
                       {"speedup_low", finding.speedup.low},
                       {"speedup_high", finding.speedup.high}});
    if (finding.passes_to_pay) changes.back()["passes_to_pay"] = *finding.passes_to_pay;
  }
  return {{"name", explanation.name},
          {"limit", explanation.limit.name},
          {"evidence", explanation.limit.evidence},
          {"changes", changes}};
}

void add_explanations(Json& result, const RunOutcome& outcome) {
  for (const auto& explanation : outcome.explanations)
    result["explanations"].push_back(json_of(explanation));
}

Json json_of_rows(const Group& reports, const LibraryFlags& flags, bool aggregates_only) {
  Json rows = Json::array();
  for (const CaseReport* report : reports) {
    for (const Row& row : report->rows) {
      if (!aggregates_only || !row.aggregate.empty())
        rows.push_back(json_of(row, report->family, report->instance, flags));
    }
  }
  return rows;
}

Group all_of(const RunOutcome& outcome) {
  Group all;
  for (const CaseReport& report : outcome.cases) all.push_back(&report);
  return all;
}

Json json_of_missing(const RunOutcome& outcome, bool lists_unended) {
  Json entries = Json::array();
  for (const CaseReport& report : outcome.cases) {
    if (!report.missing || (!report.has_ended && !lists_unended)) continue;
    entries.push_back({{"name", report.c->name()},
                       {"status", report.missing->status()},
                       {"reason", without_folders(report.missing->reason)}});
  }
  return entries;
}

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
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

// Google Benchmark's own columns, then the counters.
constexpr std::array kCsvColumns = {"name",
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

std::string tally_of(const RunOutcome& outcome, const LibraryFlags& flags) {
  const std::size_t measured = outcome.measured();
  const bool can_resume = outcome.signal && measured > 0 && flags.has_resumable_file();
  return fmt::format("{}{} measured, {} skipped, {} failed{}",
                     outcome.signal ? "interrupted: " : "", measured,
                     outcome.cases.size() - measured - outcome.failed(), outcome.failed(),
                     can_resume ? "; add --resume to run the rest" : "");
}

std::string result_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only) {
  Json result = Json::parse(library_context());
  add_context(result["context"], outcome, facts);
  result["benchmarks"] = json_of_rows(all_of(outcome), facts.flags, aggregates_only);
  result["not_measured"] = json_of_missing(outcome, true);
  add_explanations(result, outcome);
  return text_of(result);
}

std::string open_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only) {
  Json result = {{"context", Json::parse(library_context()).at("context")}};
  add_context(result["context"], outcome, facts);
  result["context"]["interrupted"] = true;
  result["not_measured"] = json_of_missing(outcome, false);
  add_explanations(result, outcome);
  result["benchmarks"] = json_of_rows(all_of(outcome), facts.flags, aggregates_only);
  const std::string text = text_of(result);
  return text.substr(0, text.size() - kJsonEnding.size());
}

std::string more_json(const Group& group, const LibraryFlags& flags, bool aggregates_only) {
  std::string text;
  for (const Json& row : json_of_rows(group, flags, aggregates_only))
    text += ",\n    " + row.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text;
}

std::string result_csv(const RunOutcome& outcome, const LibraryFlags& flags, bool aggregates_only) {
  return fmt::format("{}\n{}", fmt::join(kCsvColumns, ","),
                     more_csv(all_of(outcome), flags, aggregates_only));
}

std::string more_csv(const Group& group, const LibraryFlags& flags, bool aggregates_only) {
  std::string text;
  for (const Json& row : json_of_rows(group, flags, aggregates_only)) {
    std::array<std::string, kCsvColumns.size()> cells;
    std::ranges::transform(kCsvColumns, cells.begin(),
                           [&](const char* key) { return csv_cell(row, key); });
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace spatter
