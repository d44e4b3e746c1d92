#include "benchmarks/report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <set>

#include "benchmarks/measure/statistics.hpp"
#include "benchmarks/report/columns.hpp"
#include "patterns/text.hpp"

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
                            is_entry ? c.user->deck
                            : c.user ? c.user->name
                                     : std::string(c.benchmark->pattern))};
  if (is_entry) name.parts.push_back("entry:" + c.user->name.substr(c.user->deck.size() + 1));
  // Options that differ among cases which take turns belong to the row.
  const std::string options = c.options();
  const std::string group = c.group();
  for (const std::string_view option : split(options, '/')) {
    if (option.empty()) continue;
    if (group.find(fmt::format("/{}/", option)) == std::string::npos) {
      name.parts.emplace_back(option);
    } else {
      name.section += fmt::format(" {}", option);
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

// With fewer decimals, or an exponent, where it would not fit.
std::string fitted(double value, int decimals, std::size_t width) {
  for (; decimals >= 0; --decimals) {
    if (std::string text = fmt::format("{:.{}f}", value, decimals); text.size() <= width)
      return text;
  }
  std::string text = fmt::format("{:.{}e}", value, width >= 6 ? 1 : 0);
  return text.erase(text.find('+'), text.find("+0") == std::string::npos ? 1 : 2);
}

std::string figure(const Row& row, std::optional<double> value, double scale, int decimals,
                   std::size_t width) {
  if (!value) return "-";
  if (row.aggregate == "cv") return fitted(100 * *value, 1, width - 1) + '%';
  return fitted(*value * scale, decimals, width);
}

// A ratio of two counters means nothing in these.
bool is_spread(const Row& row) { return row.aggregate == "stddev" || row.aggregate == "cv"; }

std::string reach_cell(const Row& row) {
  if (!row.aggregate.empty()) return {};
  const auto reach = row.reach();
  return (reach ? fitted(100 * *reach, 0, 3) : "-") + (row.is_disturbed() ? '!' : ' ');
}

// STREAM says nothing about a row that never went to memory.
std::string stream_cell(const Row& row) {
  const auto rate = row.counter("bytes_per_second");
  const auto stream = row.counter("stream_bytes_per_second");
  if (is_spread(row)) return {};
  if (!rate || !stream || row.has_note("fits in cache")) return "-";
  return fitted(100 * *rate / *stream, 1, 7);
}

std::string gain_cell(const Row& row) {
  const auto gain = row.counter("speedup");
  if (!gain || is_spread(row)) return {};
  const bool is_sure = row.counter("speedup_low") > 1 || row.counter("speedup_high") < 1;
  return fitted(*gain, 2, 4) + (is_sure ? ' ' : '~');
}

// But for the one on the cache.
Parts notes_to_show(const Row& row, bool wants_all) {
  Parts notes = row.notes();
  std::erase_if(notes, [&](const std::string& note) {
    const bool is_detail = note.starts_with("impl:") || note == "timed in bursts";
    return note == row.cache_note() || note.starts_with("digest:") || (is_detail && !wants_all);
  });
  if (const auto mean = row.counter("rank_mean_bytes_per_second")) {
    notes.insert(notes.begin(),
                 fmt::format("GB/s of a rank: mean {:.2f}, least {:.2f}, most {:.2f}", *mean / 1e9,
                             row.counter("rank_min_bytes_per_second").value_or(0) / 1e9,
                             row.counter("rank_max_bytes_per_second").value_or(0) / 1e9));
  }
  return notes;
}

// A deck's rows count one side of a move and a sweep's both, so their GB/s do not compare.
std::string bytes_counted(const CaseReport& report) {
  if (report.rows.empty() || !report.c->kernel->has_indices()) return {};
  const auto bytes = report.rows.front().counter("bytes_per_second");
  const auto accesses = report.rows.front().counter("items_per_second");
  return bytes && accesses ? fmt::format(" (counting {:.5g} bytes an access)", *bytes / *accesses)
                           : "";
}

}  // namespace

Table::Table(const std::vector<Case>& cases, TableStyle style) : style_(std::move(style)) {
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
    places_[name.c] = {name.section, name.own()};
    name_width_ = std::clamp(columns_of(name.own()) + suffix, name_width_, kWidestName);
  }
}

void Table::choose_columns(const std::vector<Case>& cases) {
  const auto add = [&](const char* title, const char* counter, double scale, int decimals,
                       std::size_t width) {
    columns_.push_back({title, width, [=](const Row& row) {
                          return figure(row, row.counter(counter), scale, decimals, width);
                        }});
  };
  if (const auto& unit = style_.time_unit) {
    const int decimals = *unit == "ns" ? 0 : *unit == "s" ? 6 : 3;
    columns_.push_back({"Time " + *unit, 11,
                        [=](const Row& row) { return figure(row, row.time, 1, decimals, 11); }});
  }
  add("GB/s", "bytes_per_second", 1e-9, 2, 7);
  columns_.push_back({"+-% ", 4, reach_cell});
  add("Best", "best_bytes_per_second", 1e-9, 2, 7);
  columns_.push_back({"%STREAM", 7, stream_cell});
  add("ns/acc", "ns_per_access", 1, 2, 6);
  if (std::ranges::any_of(cases, [](const Case& c) { return !c.partner().empty(); }))
    columns_.push_back({"Gain ", 5, gain_cell});
  if (style_.has_energy) add("MB/J", "bytes_per_joule", 1e-6, 1, 5);
  if (!style_.has_byte_counts) return;
  for (const char* counter : {"bytes_moved", "index_bytes", "line_bytes"})
    add(counter, counter, 1, 0, 12);
}

std::string Table::heading() const {
  std::string titles = padded_to("Case", name_width_);
  for (const Column& column : columns_)
    titles += fmt::format(" {:>{}}", column.title, column.width);
  titles += " Notes";
  return fmt::format(
      "Of the mean pass: GB/s, its 95% interval (+-%), %STREAM, ns an access. Best: the fastest "
      "pass.\n"
      "Gain: over default, in paired rounds; ~ is within noise. !: disturbed (+-% over {:.0f}, or "
      "throttled).\n\n{}\n{:-<{}}\n",
      100 * kMostReach, titles, "", titles.size());
}

// One that is too wide stands on lines of its own.
std::string Table::name_cell(const std::string& name, std::string_view colour) const {
  const std::string cell = columns_of(name) <= name_width_
                               ? padded_to(name, name_width_)
                               : wrapped("  ", name, kNoteIndent) + padded_to("", name_width_);
  return style_.colour ? fmt::format("\033[{}m{}\033[m", colour, cell) : cell;
}

std::string Table::row_lines(const Case& c, const Row& row) {
  const std::string& name = places_.at(&c).name;
  std::string cells;
  for (const Column& column : columns_)
    cells += fmt::format(" {:>{}}", column.cell(row), column.width);
  std::string more;
  if (row.aggregate.empty() || (row.aggregate == "mean" && style_.aggregates_only)) {
    const std::string_view cache = row.cache_note();
    cells += fmt::format(" {}", cache);
    more = fmt::format("{}", fmt::join(notes_to_show(row, style_.has_all_notes), "; "));
    if (!more.empty() && name_width_ + cells.size() + 2 + columns_of(more) <= kTerminalColumns)
      cells += (cache.empty() ? "" : "; ") + std::exchange(more, "");
    // The rows of a group mostly have the same notes, which are worth one line.
    if (const std::string said = c.group() + more; std::exchange(latest_notes_, said) == said)
      more.clear();
  }
  cells.erase(cells.find_last_not_of(' ') + 1);
  return name_cell(row.aggregate.empty() ? name : name + ' ' + row.aggregate,
                   row.aggregate.empty() && row.is_disturbed() ? "33" : "32") +
         cells + '\n' +
         (more.empty() ? "" : wrapped(padded_to("", kNoteIndent), more, kNoteIndent));
}

std::string Table::lines(const CaseReport& report) {
  const auto& [section, name] = places_.at(report.c);
  std::string text;
  // A heading that stood over cases with no rows could not say what is counted.
  const std::string heading = section + bytes_counted(report);
  const bool is_said =
      latest_section_ == heading || (report.missing && latest_section_.starts_with(section + " ("));
  if (!is_said) text = wrapped("", latest_section_ = heading, kNoteIndent);
  for (const Row& row : report.rows) {
    if (!row.aggregate.empty() || !style_.aggregates_only) text += row_lines(*report.c, row);
  }
  if (const auto& missing = report.missing) {
    const std::string reason = printable(split(missing->reason, '\n').front());
    text += name_cell(name, missing->has_failed ? "31" : "33") +
            wrapped(padded_to("", name_width_ + 1),
                    fmt::format("{}: {}", missing->status(), reason), name_width_ + 3)
                .substr(name_width_);
  }
  return text;
}

std::string deck_summary(const std::vector<CaseReport>& reports) {
  constexpr std::size_t kNameWidth = 36;
  std::map<std::string, std::map<std::string, double>> decks;
  for (const CaseReport& report : reports) {
    const Case& c = *report.c;
    if (!c.user || c.user->deck.empty()) continue;
    // Where one entry ran in several ways (--vec, --block, repetitions), its best counts.
    for (const Row& row : report.rows) {
      if (is_spread(row)) continue;
      double& best =
          decks[fmt::format("{}/{}/{}{}", c.backend, c.allocator->name, c.user->deck, c.options())]
               [fmt::format("{}/{}", c.kernel->name, c.user->name)];
      best = std::max(best, row.counter("best_bytes_per_second").value_or(0) / 1e9);
    }
  }
  std::string lines;
  for (const auto& [name, entries] : decks) {
    if (entries.size() < 2) continue;
    std::vector<double> rates;
    for (const auto& [entry, rate] : entries) rates.push_back(rate);
    const bool fits = columns_of(name) <= kNameWidth;
    lines += fmt::format("{}{} {:>7}", fits ? "" : wrapped("", name, kNoteIndent),
                         padded_to(fits ? name : "", kNameWidth), rates.size());
    for (const double fraction : {0.0, 0.25, 0.5, 0.75, 1.0})
      lines += fmt::format(" {:>7}", fitted(quantile(rates, fraction), 2, 7));
    lines += fmt::format(" {:>14.2f}\n", harmonic_mean(rates));
  }
  if (lines.empty()) return {};
  return fmt::format("\n{:<{}} {:>7} {:>7} {:>7} {:>7} {:>7} {:>7} {:>14}\n{}",
                     "Best GB/s of each entry", kNameWidth, "Entries", "Min", "25%", "Median",
                     "75%", "Max", "Harmonic mean", lines);
}

}  // namespace spatter
