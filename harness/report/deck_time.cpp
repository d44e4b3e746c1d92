#include "harness/report/deck_time.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/report/table.hpp"
#include "text/columns.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// The parts of a name that set a case apart from the other cases of its entry.
using Way = std::map<std::string, std::string>;
using EntryCases = std::vector<std::pair<Way, const CaseResult*>>;

Way parts_of(const Case& c) {
  Way parts = c.options();
  for (const auto& [axis, value] : c.axes()) parts[axis] = std::to_string(value);
  parts.emplace("allocator", c.allocator->name);
  parts.emplace("backend", c.backend);
  parts.emplace("kernel", c.kernel->name);
  return parts;
}

// An option that some cases leave at its default is empty in those.
void keep_parts_that_differ(EntryCases& cases) {
  std::set<std::string> keys;
  for (const auto& [way, result] : cases) {
    for (const auto& [key, value] : way) keys.insert(key);
  }
  for (const std::string& key : keys) {
    std::set<std::string> values;
    for (auto& [way, result] : cases) values.insert(way[key]);
    if (values.size() > 1) continue;
    for (auto& [way, result] : cases) way.erase(key);
  }
}

// An option need not apply to every entry, so one way can be a part of another.
std::vector<Way> ways_of(const std::map<std::string, EntryCases>& entries) {
  std::vector<Way> ways;
  for (const auto& [name, cases] : entries) {
    for (const auto& one : cases) {
      const Way& way = one.first;
      if (std::ranges::any_of(ways, [&](const Way& w) { return std::ranges::includes(w, way); }))
        continue;
      std::erase_if(ways, [&](const Way& known) { return std::ranges::includes(way, known); });
      ways.push_back(way);
    }
  }
  return ways;
}

// The geometric mean of the repetitions, as spatter_compare takes it.
double pass_seconds(const CaseResult& result) {
  std::vector<double> logs;
  for (const char* kind : {"", "mean"}) {  // a resumed file may have only aggregates
    for (const Json& row : result.rows) {
      if (row.value("aggregate_name", "") == kind)
        logs.push_back(
            std::log(row.value("bytes_moved", 0.0) / row.value("bytes_per_second", 1.0)));
    }
    if (!logs.empty()) break;
  }
  return std::exp(mean(logs));
}

std::string time_text(double seconds) {
  if (seconds >= 1000) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 1) return fmt::format("{:.4g} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.4g} ms", seconds * 1e3);
  return fmt::format("{:.4g} us", seconds * 1e6);
}

std::string total_of(const std::map<std::string, EntryCases>& entries, const Way& way) {
  std::map<std::string, double> times;
  double total = 0;
  double disturbed = 0;
  for (const auto& [name, cases] : entries) {
    const auto found = std::ranges::find_if(
        cases, [&](const auto& one) { return std::ranges::includes(way, one.first); });
    if (found == cases.end() || found->second->rows.empty()) continue;
    const CaseResult& result = *found->second;
    total += times[name] = result.c->user->origin.passes() * pass_seconds(result);
    if (std::ranges::any_of(result.rows, [&](const Json& r) { return is_disturbed(result, r); }))
      disturbed += times[name];
  }
  if (times.size() < entries.size())
    return fmt::format("none, with {} of {} entries measured", times.size(), entries.size());
  std::string text = time_text(total) + (disturbed > kMostDisturbance * total ? " (!)" : "");
  if (times.size() == 1) return text;
  const auto most = std::ranges::max_element(times, {}, [](const auto& t) { return t.second; });
  return fmt::format("{} for {} entries, {:.0f}% of it in {}", text, times.size(),
                     100 * most->second / total, most->first);
}

}  // namespace

std::string deck_times(const RunResult& run) {
  std::map<std::string, std::map<std::string, EntryCases>> decks;
  for (const CaseResult& result : run.cases) {
    if (!result.c || !result.c->user || result.c->user->deck.empty()) continue;
    const Case& c = *result.c;
    decks[c.user->deck][c.user->name].emplace_back(parts_of(c), &result);
  }
  std::string lines;
  for (auto& [deck, entries] : decks) {
    for (auto& [name, cases] : entries) keep_parts_that_differ(cases);
    for (const Way& way : ways_of(entries)) {
      std::string title = deck;
      for (const auto& [key, value] : way)
        title += fmt::format(" {}:{}", key, value.empty() ? "default" : value);
      lines += wrapped("  ", printable(title + ": " + total_of(entries, way)), 6);
    }
  }
  return lines.empty() ? ""
                       : "\nTime of a deck: each entry's mean pass, times its weight\n" + lines;
}

}  // namespace spatter
