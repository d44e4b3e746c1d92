#include "harness/report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <set>

#include "text/columns.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Parts = std::vector<std::string>;

// It leaves room for every default column, and for a note on the cache.
constexpr std::size_t kWidestName = 36;
constexpr std::size_t kNoteIndent = 6;

// A case's name, taken apart. Cases with the same `section` stand under one heading.
struct Name {
  const Case* c;
  std::string section;
  Parts parts = {};

  std::string own() const {
    return fmt::format("  {:<7}{}{}", c->allocator->name, parts.empty() ? "" : " ",
                       fmt::join(parts, " "));
  }
};

Name name_of(const Case& c) {
  const bool is_entry = c.user && !c.user->deck.empty();
  Name name{&c, fmt::format("{}/{}/{}", c.kernel->name, c.backend,
                            is_entry ? c.user->deck : c.pattern_name())};
  if (is_entry) name.parts.push_back("entry:" + c.user->name.substr(c.user->deck.size() + 1));
  // Cases that take turns can differ in `impl`, so that belongs to the row.
  for (const auto& [key, value] : c.options()) {
    const std::string option = fmt::format("{}:{}", key, value);
    if (key == "impl") {
      name.parts.push_back(option);
    } else {
      name.section += ' ' + option;
    }
  }
  for (const auto& [axis, value] : c.axes()) {
    const auto bits = static_cast<std::uint64_t>(value);
    if (axis == "n" && value >= 1024 && std::has_single_bit(bits)) {
      name.parts.push_back(fmt::format("n:2^{}", std::countr_zero(bits)));
    } else if (value != 0 || (axis != "vec" && axis != "block")) {
      name.parts.push_back(fmt::format("{}:{}", axis, value));
    }
  }
  return name;
}

// Moves what all names of a section share into its heading.
void lift_shared_parts(std::vector<Name>& names) {
  std::map<std::string, Parts> shared;
  for (const Name& name : names) {
    std::erase_if(
        shared.try_emplace(name.section, name.parts).first->second,
        [&](const std::string& part) { return std::ranges::count(name.parts, part) == 0; });
  }
  for (Name& name : names) {
    for (const std::string& part : shared.at(name.section)) {
      name.section += ' ' + part;
      std::erase(name.parts, part);
    }
  }
}

// Divides by size each section that has a name too wide for its column.
void lift_sizes(std::vector<Name>& names) {
  std::set<std::string> crowded;
  for (const Name& name : names) {
    if (columns_of(name.own()) > kWidestName) crowded.insert(name.section);
  }
  for (Name& name : names) {
    const auto size = std::ranges::find_if(
        name.parts, [](const std::string& part) { return part.starts_with("n:"); });
    if (size == name.parts.end() || !crowded.contains(name.section)) continue;
    name.section += ' ' + *size;
    name.parts.erase(size);
  }
}

std::optional<double> counter(const Json& row, const char* key) {
  return row.contains(key) ? std::optional(row[key].get<double>()) : std::nullopt;
}

// "mean", "median", "stddev", "cv", or empty for a repetition.
std::string aggregate_of(const Json& row) { return row.value("aggregate_name", ""); }

// A ratio of two counters means nothing in these.
bool is_spread(const Json& row) {
  return aggregate_of(row) == "stddev" || aggregate_of(row) == "cv";
}

std::optional<Interval> rate_of(const Json& row) {
  const auto rate = counter(row, "bytes_per_second");
  const auto low = counter(row, "bytes_per_second_low");
  const auto high = counter(row, "bytes_per_second_high");
  if (!rate || !low || !high) return {};
  return Interval{*rate, *low, *high};
}

std::string interval_cell(const CaseResult& result, const Json& row) {
  if (!aggregate_of(row).empty()) return {};
  const auto rate = rate_of(row);
  return (rate ? fitted(100 * rate->relative_half_width(), 0, 3) : "-") +
         (is_disturbed(result, row) ? '!' : ' ');
}

// STREAM says nothing about a row that never went to memory.
std::string stream_cell(const CaseResult& result, const Json& row) {
  const auto rate = counter(row, "bytes_per_second");
  const auto stream = counter(row, "stream_bytes_per_second");
  if (is_spread(row)) return {};
  if (!rate || !stream || result.has(Condition::kFitsInCache)) return "-";
  return fitted(100 * *rate / *stream, 1, 7);
}

// Of the mean pass, as the GB/s beside it is.
std::string energy_cell(const CaseResult& /*result*/, const Json& row) {
  const auto rate = counter(row, "bytes_per_second");
  const auto watts = counter(row, "watts");
  if (is_spread(row)) return {};
  return rate && watts ? fitted(*rate / *watts / 1e6, 1, 5) : "-";
}

std::string gain_cell(const CaseResult& /*result*/, const Json& row) {
  const auto gain = counter(row, "speedup");
  if (!gain || is_spread(row)) return {};
  const bool is_sure = counter(row, "speedup_low") > 1 || counter(row, "speedup_high") < 1;
  return fitted(*gain, 2, 4) + (is_sure ? ' ' : '~');
}

// Every note except the cache note.
Parts notes_to_show(const CaseResult& result, const Json& row, bool wants_all) {
  if (!result.has_facts) return {printable(row.value("label", ""))};
  std::set hidden = {Condition::kFitsInCache, Condition::kPartlyInCache};
  if (!wants_all) hidden.insert(Condition::kTimedInBursts);
  Parts notes = notes_of(result, wants_all, false, hidden);
  if (const auto mean = counter(row, "rank_mean_bytes_per_second")) {
    notes.insert(notes.begin(),
                 fmt::format("GB/s of a rank: mean {:.2f}, least {:.2f}, most {:.2f}", *mean / 1e9,
                             row.value("rank_min_bytes_per_second", 0.0) / 1e9,
                             row.value("rank_max_bytes_per_second", 0.0) / 1e9));
  }
  if (const auto flops = counter(row, "flops_per_second"))
    notes.insert(notes.begin(), fmt::format("{:.2f} GFLOP/s", *flops / 1e9));
  return notes;
}

// A deck's rows count one side of a move and a sweep's both, so their GB/s do not compare.
std::string bytes_counted(const CaseResult& result) {
  if (result.rows.empty() || !result.c->kernel->has_indices()) return {};
  const auto bytes = counter(result.rows.front(), "bytes_per_second");
  const auto accesses = counter(result.rows.front(), "items_per_second");
  return bytes && accesses ? fmt::format(" (counting {:.5g} bytes an access)", *bytes / *accesses)
                           : "";
}

std::string status_of(const CaseResult& result) {
  return fmt::format("{}: {}", result.status_word(), printable(split(result.reason, '\n').front()));
}

// A plain BENCHMARK has none of the table's counters.
std::string plain_lines(const CaseResult& result, std::span<const Json> rows) {
  std::string text =
      rows.empty() ? wrapped("", printable(result.name) + ' ' + status_of(result), kNoteIndent)
                   : "";
  for (const Json& row : rows) {
    Parts parts;
    if (const auto time = counter(row, "real_time")) {
      parts.push_back(aggregate_of(row) == "cv"
                          ? fmt::format("{:.1f}%", 100 * *time)
                          : fmt::format("{:.4g} {}", *time, row.value("time_unit", "")));
    }
    if (const auto rate = counter(row, "bytes_per_second"); rate && aggregate_of(row) != "cv")
      parts.push_back(fmt::format("{:.4g} GB/s", *rate / 1e9));
    for (const char* key : {"big_o", "label"}) {
      if (row.contains(key)) parts.push_back(row[key]);
    }
    const std::string line = fmt::format("{}: {}", row.value("name", ""), fmt::join(parts, ", "));
    if (!parts.empty()) text += wrapped("", printable(line), kNoteIndent);
  }
  return text;
}

}  // namespace

bool is_disturbed(const CaseResult& result, const Json& row) {
  const double wait = row.value("cpu_wait_pct", 0.0) / 100;
  return aggregate_of(row).empty() &&
         (is_disturbed(rate_of(row), wait) || result.has(Condition::kThrottled));
}

std::string fitted(double value, int decimals, std::size_t width) {
  for (; decimals >= 0; --decimals) {
    if (std::string text = fmt::format("{:.{}f}", value, decimals); text.size() <= width)
      return text;
  }
  std::string text = fmt::format("{:.{}e}", value, width >= 6 ? 1 : 0);
  return text.erase(text.find('+'), text.find("+0") == std::string::npos ? 1 : 2);
}

Table::Table(const std::vector<Case>& cases, TableStyle style, bool has_colour)
    : style_(std::move(style)), has_colour_(has_colour) {
  name_cases(cases);
  choose_columns(cases);
}

void Table::name_cases(const std::vector<Case>& cases) {
  std::vector<Name> names;
  names.reserve(cases.size());
  for (const Case& c : cases) names.push_back(name_of(c));
  lift_shared_parts(names);
  lift_sizes(names);
  lift_shared_parts(names);
  const std::size_t suffix = style_.has_aggregates ? std::string_view(" median").size() : 0;
  for (const Name& name : names) {
    places_[name.c->name()] = {name.section, name.own()};
    name_width_ = std::clamp(columns_of(name.own()) + suffix, name_width_, kWidestName);
  }
}

void Table::choose_columns(const std::vector<Case>& cases) {
  const auto add = [&](const std::string& title, const char* key, double scale, int decimals,
                       std::size_t width) {
    const auto cell = [=](const CaseResult& /*result*/, const Json& row) -> std::string {
      const auto value = counter(row, key);
      if (!value) return "-";
      return aggregate_of(row) == "cv" ? fitted(100 * *value, 1, width - 1) + '%'
                                       : fitted(*value * scale, decimals, width);
    };
    columns_.push_back({title, width, cell});
  };
  if (const auto& unit = style_.time_unit)
    add("Time " + *unit, "real_time", 1, *unit == "ns" ? 0 : *unit == "s" ? 6 : 3, 11);
  add("GB/s", "bytes_per_second", 1e-9, 2, 7);
  columns_.push_back({"+-% ", 4, interval_cell});
  add("Best", "best_bytes_per_second", 1e-9, 2, 7);
  columns_.push_back({"%STREAM", 7, stream_cell});
  add("ns/acc", "ns_per_access", 1, 2, 6);
  if (std::ranges::any_of(cases, [](const Case& c) { return !c.partner().empty(); }))
    columns_.push_back({"Gain ", 5, gain_cell});
  if (style_.has_energy) columns_.push_back({"MB/J", 5, energy_cell});
  if (!style_.has_byte_counts) return;
  for (const char* key : {"bytes_moved", "index_bytes", "line_bytes"}) add(key, key, 1, 0, 12);
}

std::string Table::heading() const {
  if (places_.empty()) return {};
  std::string titles = padded_to("Case", name_width_);
  for (const Column& column : columns_)
    titles += fmt::format(" {:>{}}", column.title, column.width);
  titles += " Notes";
  return fmt::format(
      "Of the mean pass: GB/s, its 95% interval (+-%), %STREAM, ns an access{}. Best: the fastest "
      "pass.\n"
      "Gain: over default, paired; ~ is within noise. !: disturbed (+-% over {:.0f}, a busy CPU, "
      "throttled).\n\n{}\n{:-<{}}\n",
      style_.has_energy ? ", MB/J" : "", 100 * kMostDisturbance, titles, "", titles.size());
}

// One that is too wide stands on lines of its own.
std::string Table::name_cell(const std::string& name, std::string_view colour) const {
  const std::string cell = columns_of(name) <= name_width_
                               ? padded_to(name, name_width_)
                               : wrapped("  ", name, kNoteIndent) + padded_to("", name_width_);
  return has_colour_ ? fmt::format("\033[{}m{}\033[m", colour, cell) : cell;
}

std::string Table::row_lines(const CaseResult& result, const Json& row, bool has_notes) {
  std::string cells;
  for (const Column& column : columns_)
    cells += fmt::format(" {:>{}}", column.cell(result, row), column.width);
  std::string more;
  if (has_notes) {
    std::string_view cache;
    for (const Condition condition : {Condition::kFitsInCache, Condition::kPartlyInCache}) {
      if (result.has(condition)) cache = words_of(condition);
    }
    cells += fmt::format(" {}", cache);
    more = fmt::format("{}", fmt::join(notes_to_show(result, row, style_.has_all_notes), "; "));
    if (!more.empty() && name_width_ + cells.size() + 2 + columns_of(more) <= kTerminalColumns)
      cells += (cache.empty() ? "" : "; ") + std::exchange(more, "");
    // The rows of a group mostly have the same notes, which are worth one line.
    if (const std::string said = result.c->group() + more;
        std::exchange(latest_notes_, said) == said)
      more.clear();
  }
  cells.erase(cells.find_last_not_of(' ') + 1);
  const std::string aggregate = aggregate_of(row);
  return name_cell(places_.at(result.name).name + (aggregate.empty() ? "" : ' ' + aggregate),
                   is_disturbed(result, row) ? "33" : "32") +
         cells + '\n' +
         (more.empty() ? "" : wrapped(padded_to("", kNoteIndent), more, kNoteIndent));
}

std::string Table::lines(const CaseResult& result, std::span<const Json> rows) {
  if (!result.c) return plain_lines(result, rows);
  const auto& [section, name] = places_.at(result.name);
  std::string text;
  // A heading that stood over cases with no rows could not say what is counted.
  const std::string title = section + bytes_counted(result);
  if (latest_section_ != title && !(rows.empty() && latest_section_.starts_with(section + " (")))
    text += wrapped("", latest_section_ = title, kNoteIndent);
  for (const Json& row : rows)
    text += row_lines(result, row, aggregate_of(row).empty() || &row == rows.data());
  if (rows.empty()) {
    text += name_cell(name, result.is(Status::kFailed) ? "31" : "33") +
            wrapped(padded_to("", name_width_ + 1), status_of(result), name_width_ + 3)
                .substr(name_width_);
  }
  return text;
}

}  // namespace spatter
