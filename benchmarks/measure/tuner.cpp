#include "benchmarks/measure/tuner.hpp"

#include <algorithm>

#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/measure/statistics.hpp"

namespace spatter {
namespace {

constexpr int kLeastRounds = 2;
constexpr int kMostRounds = 7;
constexpr double kRaceSeconds = 0.12;
// Earlier candidates are the safer ones, so a later one must win clearly.
constexpr double kClearWin = 0.985;
// Past this a pass is its own average, and a second round would cost more than it could gain.
constexpr double kLongSeconds = 0.25;

struct Runner {
  Tuning tuning;
  std::vector<double> samples = {};

  // Noise only adds time, but the very best sample may be luck.
  double score() const { return quantile(samples, 0.25); }
};

Tuning race(std::vector<Runner> runners, const Trial& trial) {
  double spent = 0;
  for (int round = 0; round < kMostRounds && runners.size() > 1; ++round) {
    for (Runner& runner : runners) {
      runner.samples.push_back(trial.sample(runner.tuning));
      spent += runner.samples.back();
    }
    const auto fastest = [](const Runner& runner) { return std::ranges::min(runner.samples); };
    const double best = fastest(*std::ranges::min_element(runners, {}, fastest));
    const double margin = 1 + 0.4 / (round + 1);
    std::erase_if(runners, [&](const Runner& runner) { return fastest(runner) > margin * best; });
    if (best > kLongSeconds || (round + 1 >= kLeastRounds && spent > kRaceSeconds)) break;
  }
  const Runner* winner = &runners.front();
  for (const Runner& runner : runners) {
    if (&runner != winner && runner.score() < kClearWin * winner->score()) winner = &runner;
  }
  return winner->tuning;
}

template <class Value>
Tuning improve(const Tuning& start, Value Tuning::*axis, const std::vector<Value>& values,
               const Trial& trial) {
  std::vector<Runner> runners = {{start}};
  for (const Value& value : values) {
    Tuning other = start;
    other.*axis = value;
    if (other != start && !refusal_of([&] { trial.require(other); })) runners.push_back({other});
  }
  return race(std::move(runners), trial);
}

Tuning first_that_runs(const Choices& choices, const Trial& trial) {
  std::optional<std::string> first_refusal;
  for (const std::string& variant : choices.variants) {
    for (const int vec : choices.vecs) {
      for (const Index block : choices.blocks) {
        const auto refusal = refusal_of([&] { trial.require({variant, vec, block}); });
        if (!refusal) return {variant, vec, block};
        if (!first_refusal) first_refusal = refusal;
      }
    }
  }
  throw Skip(first_refusal.value_or("no variant applies"));
}

}  // namespace

Tuning tune(const Choices& choices, const Trial& trial) {
  Tuning best = first_that_runs(choices, trial);
  best = improve(best, &Tuning::variant, choices.variants, trial);
  best = improve(best, &Tuning::vec, choices.vecs, trial);
  best = improve(best, &Tuning::streams, choices.streams, trial);
  return improve(best, &Tuning::block, choices.blocks, trial);
}

}  // namespace spatter
