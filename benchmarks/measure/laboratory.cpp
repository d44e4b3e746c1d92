#include "benchmarks/measure/laboratory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/measure/statistics.hpp"

namespace spatter {
namespace {

std::string describe(const Tuning& tuning) {
  return fmt::format("impl:{} vec:{} block:{}{}", tuning.variant, tuning.vec,
                     tuning.block > 0 ? std::to_string(tuning.block) : "whole",
                     tuning.streams > 1 ? fmt::format(" streams:{}", tuning.streams) : "");
}

}  // namespace

Laboratory::Laboratory(Stations& stations, const Host& host, const Ranks& ranks, Console& console,
                       bool wants_baselines)
    : stations_(stations), host_(host), ranks_(ranks), console_(console) {
  if (wants_baselines) baselines_.emplace(host, ranks, console);
}

Station& Laboratory::station_of(const Case& c) {
  return *std::ranges::find(stations_.open, c.backend, &Station::name);
}

std::optional<double> Laboratory::baseline(const Case& c) {
  current_.reset();
  return baselines_ && !c.refusal ? baselines_->of(c, station_of(c)) : std::nullopt;
}

Laboratory::Current& Laboratory::set_up(const Case& c) {
  const std::string name = c.name();
  if (current_ && current_->name == name) return *current_;
  const std::optional<double> stream = baseline(c);
  Backend& backend = *station_of(c).backend;

  // Placement is to be the only difference between allocators, so the trial is always on `default`.
  Case on_default = c;
  if (needs_trial(c)) on_default.allocator = &kDefaultAllocator;
  const std::string key = on_default.name();
  if (key != name && !tunings_.contains(key))
    tunings_[key] = Experiment(on_default, backend, host_, ranks_).tune();

  Current fresh{name, Experiment(c, backend, host_, ranks_)};
  if (!tunings_.contains(key)) tunings_[key] = fresh.experiment.tune();
  fresh.tuning = tunings_[key];
  fresh.experiment.use(fresh.tuning);
  fresh.baseline = stream;
  const auto on_any_rank = [&](bool here) { return greatest_over(ranks_, here ? 1 : 0) > 0; };
  fresh.compressed = on_any_rank(fresh.experiment.plan().compressed);
  fresh.has_several_writers = on_any_rank(fresh.experiment.plan().job.several_writers);
  if (fresh.experiment.shares_card()) {
    console_.warn(
        "ranks share a card, so passes are timed by the host and include launch latency; start one "
        "rank for each card");
  }
  if (fresh.compressed) {
    console_.warn(fmt::format(
        "{} would not fit, so its 4 KiB pages were renumbered, as --compress does", c.user->name));
  }
  const auto huge =
      c.pages == Pages::kHuge ? fresh.experiment.workload().huge_fraction() : std::nullopt;
  fresh.huge_fraction = -greatest_over(ranks_, -huge.value_or(1));
  if (huge) {
    double& least = huge_fractions_.try_emplace(c.backend, 1).first->second;
    least = std::min(least, fresh.huge_fraction);
  }
  if (fresh.huge_fraction < kEnoughHugePages) {
    console_.warn(
        "huge pages were not fully granted, which slows sparse access; "
        "/sys/kernel/mm/transparent_hugepage/enabled should say madvise or always");
  }
  return current_.emplace(std::move(fresh));
}

Index Laboratory::burst(const Case& c) {
  Current& current = set_up(c);
  if (!bursts_.contains(current.name)) bursts_[current.name] = current.experiment.choose_burst();
  return bursts_[current.name];
}

Measurement Laboratory::measure(const Case& c, Index samples, Index burst) {
  Current& current = set_up(c);
  Station& station = station_of(c);
  Experiment& experiment = current.experiment;
  Measurement m;
  m.timings = experiment.time(samples, burst);
  if (!current.power) current.power = station.energy->power(experiment, mean(m.timings.seconds));
  const auto throttling = station.card ? station.card->throttling() : std::nullopt;
  experiment.check();

  const Plan& plan = experiment.plan();
  m.rank_bytes = ranks_.gather(static_cast<double>(plan.bytes_moved));
  m.index_bytes = sum_over(ranks_, static_cast<double>(plan.index_bytes));
  m.line_bytes = sum_over(
      ranks_, static_cast<double>(plan.lines.source + plan.lines.target + plan.lines.indices));
  m.stream_bytes_per_second = current.baseline;
  m.power = current.power;
  m.tuning = current.tuning;
  m.worksets = plan.job.worksets;
  m.has_several_writers = current.has_several_writers;
  m.threads = c.threads > 0 ? c.threads : station.device().threads;
  const auto causes = ranks_.gather(throttling.value_or(""));
  const std::string cause = std::ranges::max(causes);
  if (!cause.empty())
    console_.warn(fmt::format("{} was slowed by {}; see nvidia-smi -q -d PERFORMANCE",
                              station.device().name, cause));
  if (station.energy->was_given_up())
    console_.warn(station.energy->lack() + "; MB/J is left out from here on");
  m.label = label_of(c, m, burst, !cause.empty());
  return m;
}

std::string Laboratory::label_of(const Case& c, const Measurement& m, Index burst, bool throttled) {
  const Experiment& experiment = current_->experiment;
  std::vector<std::string> notes;
  if (needs_trial(c)) notes.push_back(describe(m.tuning));
  const Index cache =
      std::min(experiment.workload().cache_bytes(), station_of(c).device().cache_bytes);
  if (m.line_bytes / ranks_.size() * static_cast<double>(m.worksets) <=
      static_cast<double>(cache)) {
    notes.emplace_back("fits in cache");
  }
  if (m.has_several_writers)
    notes.emplace_back(c.kernel->operation == Operation::kAdd ? "atomic adds" : "several writers");
  if (current_->compressed) notes.emplace_back("compressed");
  if (experiment.shares_card()) notes.emplace_back("shared card");
  if (current_->huge_fraction < kEnoughHugePages)
    notes.push_back(fmt::format("{:.0f}% huge pages", 100 * current_->huge_fraction));
  if (burst > 1) notes.emplace_back("timed in bursts");
  if (throttled) notes.emplace_back("throttled");
  if (ranks_.size() > 1) {
    const std::vector<double> rates = m.rank_bytes_per_second();
    const auto slowest = std::ranges::min_element(rates) - rates.begin();
    notes.push_back(fmt::format("slowest: rank {} on {}", slowest, ranks_.hosts()[slowest]));
  }
  if (c.user && !c.user->title.empty()) notes.push_back("name: " + c.user->title);
  return fmt::format("{}", fmt::join(notes, "; "));
}

}  // namespace spatter
