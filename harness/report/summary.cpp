#include "harness/report/summary.hpp"

#include <fmt/format.h>

#include "harness/report/deck_time.hpp"
#include "harness/report/table.hpp"
#include "text/columns.hpp"

namespace spatter {
namespace {

std::string deck_quartiles(const RunResult& run) {
  constexpr std::size_t kNameWidth = 36;
  std::map<std::string, std::map<std::string, double>> decks;
  for (const CaseResult& result : run.cases) {
    if (!result.c || !result.c->user || result.c->user->deck.empty()) continue;
    const Case& c = *result.c;
    // Where one entry ran in several ways (--vec, --block, repetitions), its best counts.
    for (const Json& row : result.rows) {
      const std::string deck =
          fmt::format("{}/{}/{}{}", c.backend, c.allocator->name, c.user->deck, c.option_text());
      double& best = decks[deck][fmt::format("{}/{}", c.kernel->name, c.user->name)];
      if (row.value("aggregate_name", "mean") == "mean")
        best = std::max(best, row.value("best_bytes_per_second", 0.0) / 1e9);
    }
  }
  std::string lines;
  for (const auto& [name, entries] : decks) {
    if (entries.size() < 2) continue;
    std::vector<double> rates;
    for (const auto& [entry, rate] : entries) rates.push_back(rate);
    const bool fits = columns_of(name) <= kNameWidth;
    lines += fmt::format("{}{} {:>7}", fits ? "" : wrapped("", name, 2),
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

std::string caution(const RunResult& run) {
  std::size_t rows = 0, disturbed = 0;
  for (const CaseResult& result : run.cases) {
    for (const Json& row : result.rows) {
      rows += result.c && !row.contains("aggregate_name") ? 1 : 0;
      disturbed += is_disturbed(result, row) ? 1 : 0;
    }
  }
  if (disturbed == 0) return {};
  return fmt::format(
      "\nDisturbed (!): {} of {}. Run those again on a quiet machine before you quote them.\n",
      disturbed, counted(rows, "row"));
}

}  // namespace

std::string summary_of(const RunResult& run) {
  return deck_quartiles(run) + deck_times(run) + caution(run);
}

}  // namespace spatter
