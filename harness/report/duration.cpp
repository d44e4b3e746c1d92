#include "harness/report/duration.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "text/columns.hpp"

// No case has run yet, so a pass is taken to last as long as a copy of the memory that it moves.
namespace spatter {
namespace {

constexpr double kUsualCopyRate = 20e9;
constexpr double kMissBytes = 128;  // what a copy moves in the time of one scattered access
constexpr double kLeastPasses = 16;
constexpr double kUntimedPasses = 8;  // of a case: warming up, and the check
constexpr double kTrialPasses = 40;
constexpr double kBaselineBytes = 2e9;  // copied in the rounds of a group
constexpr double kFillsPerCopy = 6;     // page faults, filling, poisoning and checking
constexpr double kTrialSeconds = 0.2;

struct Bytes {
  double pass;
  double arrays;
};

Bytes bytes_of(const Case& c) {
  const Pattern pattern = c.pattern();
  const double accesses = static_cast<double>(pattern.length) * static_cast<double>(pattern.count) *
                          pattern.shape.fields;
  const auto row = static_cast<double>(pattern.shape.row_bytes());
  const double sides = (pattern.gather ? 1 : 0) + (pattern.scatter ? 1 : 0);
  const double step = row * static_cast<double>(std::max<Index>(c.number("stride"), 1));
  const double miss = std::max(row, kMissBytes);
  const double sparse = c.benchmark->is_random(c) ? miss : std::min(step, miss);
  const double dense = pattern.count > 1 ? 0 : row;  // a replay's stays in the cache
  return {accesses * (dense + sides * sparse), accesses * (dense + sides * step)};
}

}  // namespace

double seconds_to_run(const std::vector<const Case*>& cases, const LibraryFlags& flags,
                      const std::map<std::string_view, double>& copy_rates) {
  const auto repetitions = static_cast<double>(flags.repetitions);
  std::set<std::string> groups;
  double seconds = 0;
  for (const Case* pending : cases) {
    const Case& c = *pending;
    const auto known = copy_rates.find(c.backend);
    const double rate = known != copy_rates.end() ? known->second / c.ranks : kUsualCopyRate;
    const Bytes bytes = bytes_of(c);
    const double pass = bytes.pass / rate;
    const double least = c.runs > 0 ? static_cast<double>(c.runs) : kLeastPasses;
    const double timed = flags.exact_passes ? static_cast<double>(*flags.exact_passes) * pass
                                            : std::max(1.1 * flags.min_seconds, least * pass);
    seconds += flags.warmup_seconds + repetitions * (timed + kUntimedPasses * pass);
    if (c.needs_trial()) seconds += kTrialSeconds + kTrialPasses * pass;
    if (!groups.insert(c.group()).second) continue;
    seconds += (repetitions * kBaselineBytes + kFillsPerCopy * bytes.arrays) / rate;
  }
  return seconds;
}

std::string format_duration(double seconds) {
  if (seconds >= 2 * 3600) return fmt::format("{:.1f} hours", seconds / 3600);
  return counted(std::max(std::lround(seconds / 60), 1L), "minute");
}

}  // namespace spatter
