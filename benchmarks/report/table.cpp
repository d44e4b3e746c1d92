#include "benchmarks/report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "benchmarks/measure/statistics.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

constexpr std::size_t kFixedParts = 4;  // kernel, backend, allocator and pattern

// Without what goes without saying.
std::vector<std::string> parts_of(const Case& c) {
  const std::string name = c.name();
  auto parts = split(name, '/');
  std::erase_if(parts, [](std::string_view part) { return part == "vec:0" || part == "block:0"; });
  return {parts.begin(), parts.end() - 1};
}

bool contains(const std::vector<std::string>& parts, const std::string& part) {
  return std::ranges::find(parts, part) != parts.end();
}

std::string without_trailing_space(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

}  // namespace

Table::Table(const std::vector<Case>& cases, TableStyle style) : style_(std::move(style)) {
  shared_ = parts_of(cases.front());
  shared_.erase(shared_.begin(), shared_.begin() + kFixedParts);
  for (const Case& c : cases) {
    const auto parts = parts_of(c);
    std::erase_if(shared_, [&](const std::string& part) { return !contains(parts, part); });
  }
  for (const Case& c : cases) name_width_ = std::max(name_width_, short_name(c).size());
  if (style_.has_aggregates) name_width_ += std::string_view("_median").size();

  if (style_.time_unit)
    columns_.push_back({"Time " + *style_.time_unit, "", 1,
                        *style_.time_unit == "ns"  ? 0
                        : *style_.time_unit == "s" ? 6
                                                   : 3,
                        11});
  columns_.push_back({"GB/s", "bytes_per_second", 1e-9, 2, 7});
  columns_.push_back({"Best", "best_bytes_per_second", 1e-9, 2, 7});
  columns_.push_back({"%STREAM", "effective_bandwidth_pct", 1, 1, 7});
  if (style_.has_energy) columns_.push_back({"MB/J", "bytes_per_joule", 1e-6, 1, 7});
  columns_.push_back({"Noise%", "noise_pct", 1, 1, 6});
  if (style_.has_ranks) {
    columns_.push_back({"Rank mean", "rank_mean_bytes_per_second", 1e-9, 2, 9});
    columns_.push_back({"least", "rank_min_bytes_per_second", 1e-9, 2, 7});
    columns_.push_back({"most", "rank_max_bytes_per_second", 1e-9, 2, 7});
  }
  if (style_.has_byte_counts) {
    for (const char* counter : {"bytes_moved", "index_bytes", "line_bytes"})
      columns_.push_back({counter, counter, 1, 0, 12});
  }
}

std::string Table::short_name(const Case& c) const {
  auto parts = parts_of(c);
  parts.erase(std::remove_if(parts.begin() + kFixedParts, parts.end(),
                             [&](const std::string& part) { return contains(shared_, part); }),
              parts.end());
  return fmt::format("{}", fmt::join(parts, "/"));
}

std::string Table::name_cell(const Case& c, std::string_view suffix,
                             std::string_view colour) const {
  const std::string cell =
      fmt::format("{:<{}}", fmt::format("{}{}{}", short_name(c), suffix.empty() ? "" : "_", suffix),
                  name_width_);
  return style_.colour ? fmt::format("\033[{}m{}\033[m", colour, cell) : cell;
}

std::string Table::heading() const {
  std::string titles = fmt::format("{:<{}}", "Case", name_width_);
  for (const Column& column : columns_)
    titles += fmt::format(" {:>{}}", column.title, column.width);
  titles += "  Notes";
  const std::string shared =
      shared_.empty() ? "" : fmt::format("Every row has {}\n", fmt::join(shared_, " "));
  return fmt::format("{}{}\n{:-<{}}\n", shared, titles, "", titles.size());
}

std::string Table::line(const Case& c, const Row& row) const {
  std::string text = name_cell(c, row.aggregate, "32");
  for (const Column& column : columns_) {
    const auto counter = row.counters.find(column.counter);
    std::string cell = "-";
    if (column.counter.empty() || counter != row.counters.end()) {
      const double value = column.counter.empty() ? row.time : counter->second;
      cell = row.aggregate == "cv" ? fmt::format("{:.1f}%", 100 * value)
                                   : fmt::format("{:.{}f}", value * column.scale, column.decimals);
    }
    text += fmt::format(" {:>{}}", cell, column.width);
  }
  const bool repeats_label = !row.aggregate.empty() && row.aggregate != "mean";
  return without_trailing_space(text + "  " + (repeats_label ? "" : row.label));
}

std::string Table::line(const Case& c, const NotMeasured& missing) const {
  return fmt::format("{} {}: {}\n", name_cell(c, "", missing.has_failed ? "31" : "33"),
                     missing.status(), printable(split(missing.reason, '\n').front()));
}

void DeckSummary::add(const Case& c, double best_bytes_per_second) {
  if (!c.user || c.user->deck.empty()) return;
  // Where one entry ran in several ways (--vec, --block, repetitions), its best counts.
  double& best =
      decks_[fmt::format("{}/{}/{}{}", c.backend, c.allocator->name, c.user->deck, c.options())]
            [fmt::format("{}/{}", c.kernel->name, c.user->name)];
  best = std::max(best, best_bytes_per_second);
}

std::string DeckSummary::text() const {
  std::size_t width = std::string_view("Best GB/s of each entry").size();
  for (const auto& [name, entries] : decks_) width = std::max(width, name.size());
  std::string lines;
  for (const auto& [name, entries] : decks_) {
    if (entries.size() < 2) continue;
    std::vector<double> rates;
    for (const auto& [entry, rate] : entries) rates.push_back(rate / 1e9);
    lines += fmt::format("{:<{}} {:>7}", name, width, rates.size());
    for (const double fraction : {0.0, 0.25, 0.5, 0.75, 1.0})
      lines += fmt::format(" {:>7.2f}", quantile(rates, fraction));
    lines += fmt::format(" {:>14.2f}\n", harmonic_mean(rates));
  }
  if (lines.empty()) return {};
  return fmt::format("\n{:<{}} {:>7} {:>7} {:>7} {:>7} {:>7} {:>7} {:>14}\n{}",
                     "Best GB/s of each entry", width, "Entries", "Min", "25%", "Median", "75%",
                     "Max", "Harmonic mean", lines);
}

}  // namespace spatter
