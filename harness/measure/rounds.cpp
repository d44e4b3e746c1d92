#include "harness/measure/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/results/statistics.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Index kRounds = 16;
constexpr Index kRoundsOfLongPasses = 10;
constexpr Index kFewestRounds = 4;
constexpr double kLongPass = 0.1;
constexpr double kDisturbed = 1.3;  // times the kernel's median
constexpr std::size_t kRoundsPerBaseline = 3;
constexpr Index kBaselineSamples = 2;

using Round = std::vector<Timings>;  // a turn of each kernel

double sum(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

void keep_best_ranks(Timings& timings, std::vector<double> ranks) {
  if (timings.rank_seconds.empty() || sum(ranks) < sum(timings.rank_seconds))
    timings.rank_seconds = std::move(ranks);
}

Timings take_samples(const TimedKernel& kernel, Index samples) {
  Timings timings{{}, {}, {}, kernel.burst};
  for (Index sample = 0; sample < samples; ++sample) {
    std::vector<double> ranks = kernel.run(kernel.burst);
    for (double& seconds : ranks) seconds /= static_cast<double>(kernel.burst);
    timings.seconds.push_back(std::ranges::max(ranks));
    keep_best_ranks(timings, std::move(ranks));
  }
  timings.rounds = {mean(timings.seconds)};
  return timings;
}

class Rounds {
 public:
  Rounds(std::span<const TimedKernel> kernels, std::span<const TimedKernel> baselines)
      : kernels_(kernels), baselines_(baselines), best_(baselines.size(), INFINITY) {}

  void run_the_rest(const Schedule& schedule) {
    while (rounds_.size() < schedule.size()) {
      if (rounds_.size() % kRoundsPerBaseline == 0) time_baselines();
      rounds_.push_back(run(rounds_.size(), schedule));
    }
  }

  void repeat_disturbed(const Schedule& schedule) {
    for (; repeated_ < std::ssize(rounds_) / 2 && rounds_.size() > 2; ++repeated_) {
      std::vector<double> excess(rounds_.size());
      for (const Timings& timings : result().kernels) {
        const double usual = median(timings.rounds);
        for (std::size_t round = 0; round < excess.size(); ++round)
          excess[round] = std::max(excess[round], timings.rounds[round] / usual);
      }
      const std::size_t worst = std::ranges::max_element(excess) - excess.begin();
      if (excess[worst] <= kDisturbed) return;
      rounds_[worst] = run(worst, schedule);
    }
  }

  RoundsResult result() const {
    RoundsResult all{std::vector<Timings>(kernels_.size()), best_, repeated_};
    for (const Round& round : rounds_) {
      for (std::size_t i = 0; i < round.size(); ++i) {
        Timings& total = all.kernels[i];
        total.seconds.insert(total.seconds.end(), round[i].seconds.begin(), round[i].seconds.end());
        total.rounds.push_back(round[i].rounds.front());
        total.burst = round[i].burst;
        keep_best_ranks(total, round[i].rank_seconds);
      }
    }
    return all;
  }

 private:
  Timings turn(const TimedKernel& kernel, Index samples) {
    const bool is_warm = latest_ != nullptr && latest_->cache_state == kernel.cache_state;
    latest_ = &kernel;
    return is_warm ? take_samples(kernel, samples) : take_turn(kernel, samples);
  }

  void time_baselines() {
    for (std::size_t i = 0; i < baselines_.size(); ++i)
      best_[i] =
          std::min(best_[i], std::ranges::min(turn(baselines_[i], kBaselineSamples).seconds));
  }

  Round run(std::size_t number, const Schedule& schedule) {
    Round round(kernels_.size());
    for (std::size_t place = 0; place < round.size(); ++place) {
      const std::size_t i = (number + place) % round.size();
      round[i] = turn(kernels_[i], schedule[number][i]);
    }
    return round;
  }

  std::span<const TimedKernel> kernels_;
  std::span<const TimedKernel> baselines_;
  std::vector<double> best_;
  std::vector<Round> rounds_;
  const TimedKernel* latest_ = nullptr;
  Index repeated_ = 0;
};

// Adds rounds in which each kernel takes `wanted` samples or more, and `least` or more.
void extend(Schedule& schedule, std::vector<Index> wanted, Index least, const Effort& effort) {
  for (Index& samples : wanted)
    samples = round_up(std::max(samples, least), std::max<Index>(effort.runs, 1));
  const Index rounds = std::min(kRounds, std::ranges::min(wanted));
  for (Index round = 0; round < rounds; ++round) {
    std::vector<Index>& turns = schedule.emplace_back();
    for (const Index samples : wanted)
      turns.push_back(samples * (round + 1) / rounds - samples * round / rounds);
  }
}

// With a tenth to spare.
Index samples_for(double seconds, double pass_seconds, Index burst) {
  return static_cast<Index>(
      std::ceil(1.1 * std::max(seconds, 0.0) / (pass_seconds * static_cast<double>(burst))));
}

// Half as many again may be repeated.
Index rounds_within(double seconds, std::span<const TimedKernel> kernels) {
  double round = 0;
  for (const TimedKernel& kernel : kernels)
    round += kernel.seconds * static_cast<double>(kernel.burst + kernel.warm_passes);
  return static_cast<Index>(std::clamp<double>(seconds / 1.5 / round, kFewestRounds, kRounds));
}

}  // namespace

Timings take_turn(const TimedKernel& kernel, Index samples) {
  if (kernel.warm_passes > 0) kernel.run(kernel.warm_passes);
  return take_samples(kernel, samples);
}

RoundsResult run_rounds(std::span<const TimedKernel> kernels,
                        std::span<const TimedKernel> baselines, const Effort& effort,
                        Schedule& schedule) {
  Rounds rounds(kernels, baselines);
  const bool may_extend = schedule.empty() && !effort.is_exact;
  const bool are_long = std::ranges::max(kernels, {}, &TimedKernel::seconds).seconds > kLongPass;
  std::vector<Index> wanted(kernels.size());
  if (schedule.empty()) {
    for (std::size_t i = 0; may_extend && i < wanted.size(); ++i)
      wanted[i] = samples_for(effort.min_seconds, kernels[i].seconds, kernels[i].burst);
    Index least = are_long ? kRoundsOfLongPasses : kRounds;
    if (effort.most_seconds) least = std::min(least, rounds_within(*effort.most_seconds, kernels));
    extend(schedule, wanted, effort.runs > 0 ? 1 : least, effort);
  }
  for (;;) {
    rounds.run_the_rest(schedule);
    if (!effort.is_exact) rounds.repeat_disturbed(schedule);
    RoundsResult result = rounds.result();
    std::ranges::transform(result.kernels, wanted.begin(), [&](const Timings& timings) {
      const double spent = sum(timings.seconds) * static_cast<double>(timings.burst);
      return samples_for(effort.min_seconds - spent, mean(timings.seconds), timings.burst);
    });
    if (!may_extend || effort.most_seconds || std::ranges::max(wanted) == 0) return result;
    // What a quick kernel still lacks is not worth many more rounds of long passes.
    extend(schedule, wanted, are_long ? 1 : std::min(kRounds, std::ranges::max(wanted)), effort);
  }
}

}  // namespace spatter
