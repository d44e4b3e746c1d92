#include "benchmarks/report/resume.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "benchmarks/measure/all_ranks.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using nlohmann::json;

constexpr std::uintmax_t kLargestFile = std::uintmax_t{1} << 30;
constexpr int kDeepest = 16;

// Empty if there is no file, or nothing in it.
std::string contents_of(const std::filesystem::path& path) {
  std::error_code is_absent;
  const std::uintmax_t size = std::filesystem::file_size(path, is_absent);
  if (is_absent) return {};
  if (size > kLargestFile) throw InputError("it is past the limit of 1 GiB");
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    throw InputError(fmt::format("it cannot be read: {}", std::strerror(errno)));
  return text;
}

json parsed(const std::string& text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '[' || text[i] == '{') {
      if (++depth > kDeepest) throw InputError("it is not a JSON result of spatter_bench");
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    }
  }
  return json::parse(text);
}

void require_same(std::string_view what, const json& then, const json& now) {
  if (then == now) return;
  const auto shown = [](const json& value) {
    return value.is_null() ? "none"
                           : in_quotes(value.is_string() ? value.get<std::string>() : value.dump());
  };
  throw InputError(fmt::format("its {} was {}, and is now {}", what, shown(then), shown(now)));
}

void require_same_run(const json& then, const json& now) {
  if (!then.contains("spatter_settings"))
    throw InputError("it does not record the flags of its run");
  for (const char* key : {"spatter_version", "compiler", "compiler_flags", "host_name", "ranks",
                          "hosts", "numa_binding"})
    require_same(key, then.value(key, json()), now.value(key, json()));
  if (then.at("spatter_settings").at("cases") != now.at("spatter_settings").at("cases"))
    throw InputError("its run had other cases: a flag, an input file or the backends differ");
  for (const auto& [key, value] : now.at("spatter_settings").items())
    require_same(key, then.at("spatter_settings").value(key, json()), value);
  for (std::size_t i = 0; i < now.at("devices").size(); ++i) {
    const json& device = now.at("devices").at(i);
    for (const auto& [key, value] : device.items()) {
      if (key == "pages_granted" || key == "energy_source") continue;  // they change in a run
      require_same(fmt::format("{} {}", device.at("backend").get<std::string>(), key),
                   then.at("devices").at(i).value(key, json()), value);
    }
  }
}

Row row_of(const json& saved) {
  static const std::set<std::string> kOwnKeys = {"family_index", "per_family_instance_index",
                                                 "repetitions",  "repetition_index",
                                                 "threads",      "iterations",
                                                 "real_time",    "cpu_time"};
  Row row{saved.at("run_name"),
          saved.value("aggregate_name", ""),
          saved.value("repetition_index", Index{0}),
          saved.at("iterations"),
          saved.at("real_time"),
          {},
          printable(saved.value("label", ""))};
  for (const auto& [key, value] : saved.items()) {
    if (value.is_number() && !kOwnKeys.contains(key)) row.counters[key] = value;
  }
  return row;
}

// Rows that are compared must come from the same rounds, so a group is taken whole or run again.
// One with no row at all is tried again too.
void take_groups(const json& file, const std::vector<Case>& cases, RunOutcome& outcome) {
  std::map<std::string, std::vector<Row>> rows;
  for (const json& row : file.at("benchmarks")) rows[row.at("run_name")].push_back(row_of(row));
  std::map<std::string, NotMeasured> missing;
  for (const json& entry : file.at("not_measured"))
    missing[entry.at("name")] = {entry.at("status") == "failed", entry.at("reason")};
  for (const Group& group : groups_of(cases, outcome)) {
    const auto has_rows = [&](const CaseReport* r) { return rows.contains(r->c->name()); };
    const auto has_ended = [&](const CaseReport* r) {
      return has_rows(r) || missing.contains(r->c->name());
    };
    if (std::ranges::none_of(group, has_rows) || !std::ranges::all_of(group, has_ended)) continue;
    for (const CaseReport* member : group) {
      CaseReport& report = outcome.cases[member->c - cases.data()];
      const std::string name = report.c->name();
      report.has_ended = true;
      report.missing = has_rows(member) ? std::nullopt : std::optional(missing.at(name));
      if (!report.missing) report.rows = rows.at(name);
    }
  }
}

void take_context(const json& context, const RunFacts& facts, RunOutcome& outcome) {
  outcome.resumed = context.value("spatter_resumed", 0) + 1;
  outcome.first_date = context.at("date");
  outcome.warnings = context.at("warnings");
  for (std::size_t i = 0; i < facts.devices.open.size(); ++i) {
    const std::string_view backend = facts.devices.open[i].name;
    const auto has_run = [&](const CaseReport& r) { return r.c->backend == backend && !r.missing; };
    if (std::ranges::any_of(outcome.cases, has_run))
      outcome.pages_granted[backend] = context.at("devices").at(i).at("pages_granted");
  }
}

}  // namespace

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

void resume(RunOutcome& outcome, const RunFacts& facts) {
  const auto on_all = [&](const std::function<void()>& step) {
    on_all_ranks([&] {
      const auto refuse = [&](std::string_view cause) {
        throw InputError(fmt::format("--resume: {}: {}. Leave out --resume to start again",
                                     printable(facts.flags.out), cause));
      };
      try {
        step();
      } catch (const InputError& error) {
        refuse(error.what());
      } catch (const json::exception&) {
        refuse("it is not a JSON result of spatter_bench");
      }
    });
  };
  // The file may be on the first rank's own disk, and describes that rank's devices.
  std::string text;
  on_all([&] {
    if (world().is_root()) text = contents_of(facts.flags.out);
    if (text.empty()) return;
    require_same_run(parsed(text).at("context"),
                     json::parse(result_json(outcome, facts, false)).at("context"));
  });
  text = world().gather(text).front();
  on_all([&] {
    if (text.empty()) return;
    const json file = json::parse(text);
    take_groups(file, facts.cases, outcome);
    take_context(file.at("context"), facts, outcome);
  });
}

}  // namespace spatter
