#include "benchmarks/measure/baselines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "benchmarks/measure/agreement.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

constexpr Index kLeastElements = Index{1} << 25;
constexpr Index kPasses = 20;
constexpr double kFreshSeconds = 30;
constexpr double kNotableDrift = 0.10;

}  // namespace

std::string Baselines::kind_of(const Case& c) {
  std::vector<std::string> parts;
  if (c.impl == kPlain) parts.emplace_back("plain loop");
  if (c.threads > 0)
    parts.push_back(fmt::format("{} thread{}", c.threads, c.threads == 1 ? "" : "s"));
  if (c.pages == Pages::kBase) parts.emplace_back("base pages");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::optional<double> Baselines::of(const Case& c, Station& station) {
  if (station.given_stream) return station.given_stream;
  const std::pair key{station.name, kind_of(c)};
  const auto found = known_.find(key);
  Baseline baseline = found != known_.end() ? found->second : Baseline();
  const double age =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - baseline.when).count();
  if (found == known_.end() || (baseline.first && greatest_over(ranks_, age) > kFreshSeconds)) {
    measure(c, station, baseline);
    known_[key] = baseline;
  }
  return baseline.bytes_per_second;
}

void Baselines::measure(const Case& c, Station& station, Baseline& baseline) {
  console_.show_status(fmt::format("measuring STREAM copy on {}", station.name));
  // Each of the two arrays is four times the cache, which is STREAM's own rule.
  const Case copy{
      .kernel = &find_kernel("Copy"),
      .backend = c.backend,
      .n = std::max(kLeastElements, round_up(4 * station.device().cache_bytes / 8, 1 << 20)),
      .impl = std::string(c.impl == kPlain ? kPlain : kTuned),
      .pages = c.pages,
      .threads = c.threads,
      .worksets = 1};
  try {
    Experiment experiment(copy, *station.backend, host_, ranks_);
    if (!baseline.tuning) baseline.tuning = experiment.tune();
    experiment.use(*baseline.tuning);
    const double seconds = std::ranges::min(experiment.time(kPasses, 1).seconds);
    experiment.check();
    baseline.bytes_per_second =
        sum_over(ranks_, static_cast<double>(experiment.plan().bytes_moved)) / seconds;
  } catch (const Skip& skip) {
    if (!baseline.first) {
      console_.warn(fmt::format("{} has no STREAM baseline: it {}. Give one with --stream",
                                station.name, skip.what()));
    }
  } catch (const Failure& failure) {
    throw Failure(std::string("the STREAM baseline: ") + failure.what());
  }
  baseline.when = std::chrono::steady_clock::now();
  if (!baseline.first) baseline.first = baseline.bytes_per_second;
  if (baseline.first &&
      std::abs(*baseline.bytes_per_second / *baseline.first - 1) > kNotableDrift) {
    console_.warn(
        fmt::format("STREAM copy on {} moved from {:.1f} to {:.1f} GB/s; something else uses this "
                    "machine's memory, so compare neighbouring rows only",
                    station.name, *baseline.first / 1e9, *baseline.bytes_per_second / 1e9));
  }
}

}  // namespace spatter
