#include "harness/results/result_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::array<std::pair<const char*, Index Tuning::*>, 5> kTuningKeys = {
    {{"vec", &Tuning::vec},
     {"block", &Tuning::block},
     {"streams", &Tuning::parts},
     {"prefetch_level", &Tuning::prefetch_level},
     {"prefetch_distance", &Tuning::prefetch_distance}}};

Json facts_of(const CaseResult& result) {
  const Case& c = *result.c;
  Json json = {{"kernel", c.kernel->name},       {"backend", c.backend},
               {"allocator", c.allocator->name}, {"pattern", c.pattern_name()},
               {"options", c.options()},         {"axes", Json::object()},
               {"rounds", result.rounds},        {"conditions", Json::array()}};
  for (const auto& [axis, value] : c.axes()) json["axes"][axis] = value;
  for (const Condition condition : result.conditions)
    json["conditions"].push_back(words_of(condition));
  if (c.needs_trial()) {
    const Tuning& tuning = *result.tuning;
    json["tuning"]["impl"] = tuning.variant;
    for (const auto& [key, member] : std::span(kTuningKeys).first(tuning.prefetches() ? 5 : 3))
      json["tuning"][key] = tuning.*member;
  }
  if (c.change && !c.change->note.empty()) json["combines"] = c.change->note;
  if (result.huge_fraction) json["huge_fraction"] = *result.huge_fraction;
  if (const auto& slowest = result.slowest_rank)
    json["slowest"] = {{"rank", slowest->first}, {"host", slowest->second}};
  if (!result.digest.empty()) json["digest"] = result.digest;
  if (c.user && !c.user->title.empty()) json["title"] = c.user->title;
  if (c.user && !c.user->deck.empty())
    json.update({{"deck", c.user->deck}, {"weight", c.user->origin.passes()}});
  return json;
}

void read_facts(const Json& json, CaseResult& result) {
  result.rounds = json.at("rounds");
  const Json& conditions = json.at("conditions");
  for (int number = 0; number <= static_cast<int>(Condition::kThrottled); ++number) {
    const auto condition = static_cast<Condition>(number);
    if (std::count(conditions.begin(), conditions.end(), words_of(condition)) > 0)
      result.conditions.insert(condition);
  }
  if (result.c->needs_trial()) {
    const Json& tuning = json.at("tuning");
    const auto& variants = result.c->backend_kind().variants;
    result.tuning = {variants[position_among(tuning.at("impl").get<std::string>(), variants)]};
    for (const auto& [key, member] : kTuningKeys) *result.tuning.*member = tuning.value(key, 0L);
  }
  if (json.contains("huge_fraction")) result.huge_fraction = json["huge_fraction"];
  if (json.contains("slowest"))
    result.slowest_rank.emplace(json["slowest"].at("rank"), json["slowest"].at("host"));
  result.digest = json.value("digest", "");
}

Json json_of(const explain::Explanation& explanation) {
  Json changes = Json::array();
  for (const explain::Finding& finding : explanation.findings) {
    changes.push_back({{"change", finding.change},
                       {"speedup", finding.speedup.value},
                       {"speedup_low", finding.speedup.low},
                       {"speedup_high", finding.speedup.high},
                       {"needs", finding.needs.empty() ? Json() : Json(finding.needs)}});
    if (finding.passes_to_pay) changes.back()["passes_to_pay"] = *finding.passes_to_pay;
    if (finding.program_speedup) changes.back()["program_speedup"] = *finding.program_speedup;
  }
  const bool has_limit = !explanation.limit.name.empty();
  Json json = {{"name", explanation.name},
               {"limit", has_limit ? Json(explanation.limit.name) : Json()},
               {"evidence", has_limit ? Json(explanation.limit.evidence) : Json()},
               {"withheld", explanation.withheld ? Json(*explanation.withheld) : Json()},
               {"changes", changes},
               {"source", Json()}};
  if (const auto& at = explanation.source)
    json["source"] = {{"file", at->file}, {"line", at->line}, {"function", at->function}};
  if (explanation.share) json["share"] = *explanation.share;
  if (explanation.replay_over_real) json["replay_over_real"] = *explanation.replay_over_real;
  for (const explain::RequestCounts& counts : explanation.counts) {
    json["counts"].push_back({{"change", counts.change.empty() ? Json() : Json(counts.change)},
                              {"sectors_per_request", counts.sectors},
                              {"atomic_rounds_per_request", counts.atomic_rounds}});
  }
  return json;
}

}  // namespace

std::span<const Json> rows_of(const CaseResult& result, bool aggregates_only) {
  const auto first = std::ranges::find_if(
      result.rows, [](const Json& row) { return row.contains("aggregate_name"); });
  return {aggregates_only && first != result.rows.end() ? first : result.rows.begin(),
          result.rows.end()};
}

Json with_facts(Json row, const CaseResult& result) {
  if (!result.has_facts) return row;
  if (const auto notes = result.c ? notes_of(result, true, true) : std::vector<std::string>();
      !notes.empty())
    row["label"] = fmt::format("{}", fmt::join(notes, "; "));
  row["case"] = result.c ? facts_of(result) : Json();
  return row;
}

Json json_of_status(const CaseResult& result) {
  Json json = {{"status", result.status_word()}, {"reason", without_folders(result.reason)}};
  if (result.is(Status::kNoRoom)) json["no_room"] = true;
  return json;
}

Json json_of(const RunResult& run, bool aggregates_only) {
  Json file = {{"context", run.context}, {"not_measured", Json::array()}};
  Json rows = Json::array();
  for (const CaseResult& result : run.cases) {
    for (const Json& row : rows_of(result, aggregates_only))
      rows.push_back(with_facts(row, result));
    if (result.is(Status::kMeasured) || (result.is(Status::kPending) && !run.has_ended)) continue;
    file["not_measured"].emplace_back(Json{{"name", result.name}}).update(json_of_status(result));
  }
  for (const auto& explanation : run.explanations)
    file["explanations"].push_back(json_of(explanation));
  file["benchmarks"] = std::move(rows);
  return file;
}

void read_results(const Json& file, std::span<CaseResult* const> cases) {
  std::map<std::string, CaseResult*> named;
  for (CaseResult* result : cases) named[result->name] = result;
  CaseResult* latest = nullptr;
  for (const Json& row : file.at("benchmarks")) {
    const bool is_fit = row.contains("big_o") || row.contains("rms");  // over the rows before it
    if (const std::string name = row.at("run_name"); !is_fit)
      latest = named.contains(name) ? named.at(name) : nullptr;
    if (latest == nullptr) continue;
    CaseResult& result = *latest;
    result.has_facts = row.contains("case");
    if (result.c && result.has_facts) read_facts(row["case"], result);
    result.rows.push_back(row);
    result.status = Status::kMeasured;
  }
  for (const Json& entry : file.at("not_measured")) {
    if (!named.contains(entry.at("name"))) continue;
    const Status status = entry.at("status") == "failed" ? Status::kFailed
                          : entry.contains("no_room")    ? Status::kNoRoom
                                                         : Status::kSkipped;
    named.at(entry.at("name"))->give_up(status, entry.at("reason"));
  }
}

}  // namespace spatter
