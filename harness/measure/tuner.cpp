#include "harness/measure/tuner.hpp"

#include <algorithm>

#include "harness/measure/all_ranks.hpp"
#include "harness/results/statistics.hpp"

namespace spatter {
namespace {

constexpr int kLeastRounds = 2;
constexpr int kMostRounds = 7;
constexpr double kRaceSeconds = 0.1;
// Earlier candidates are the safer ones, so a later one must win clearly.
constexpr double kClearWin = 0.97;
// Past this a pass is its own average, and a second round would cost more than it could gain.
constexpr double kLongSeconds = 0.25;

constexpr int kRematches = 3;

struct Candidate {
  Tuning tuning;
  std::vector<double> samples = {};  // one for each round

  double fastest() const { return std::ranges::min(samples); }

  // Noise only adds time, so with two rounds the faster sample says more than their median.
  bool beats(const Candidate& other) const {
    if (samples.size() < 3) return fastest() < kClearWin * other.fastest();
    std::vector<double> ratios(samples.size());
    std::ranges::transform(samples, other.samples, ratios.begin(), std::divides());
    return median(ratios) < kClearWin;
  }
};

Tuning race(std::vector<Candidate> candidates, const Trial& trial) {
  double spent = 0;
  for (int round = 0; round < kMostRounds && candidates.size() > 1; ++round) {
    // Back and forth, so that a steady drift favours none.
    for (std::size_t place = 0; place < candidates.size(); ++place) {
      Candidate& candidate = candidates[round % 2 == 0 ? place : candidates.size() - 1 - place];
      candidate.samples.push_back(trial.sample(candidate.tuning));
      spent += candidate.samples.back();
    }
    const double best = std::ranges::min(candidates, {}, &Candidate::fastest).fastest();
    const double margin = 1 + 0.3 / (round + 1);
    std::erase_if(candidates, [&](const Candidate& c) { return c.fastest() > margin * best; });
    const bool first_leads = kClearWin * candidates.front().fastest() < best;
    if (best > kLongSeconds || (spent > kRaceSeconds && (first_leads || round + 1 >= kLeastRounds)))
      break;
  }
  const Candidate* winner = &candidates.front();
  for (const Candidate& candidate : candidates) {
    if (&candidate != winner && candidate.beats(*winner)) winner = &candidate;
  }
  return winner->tuning;
}

template <class Value>
Tuning improve(const Tuning& start, Value Tuning::*axis, const std::vector<Value>& values,
               const Trial& trial) {
  std::vector<Candidate> candidates = {{start}};
  for (const Value& value : values) {
    Tuning other = start;
    other.*axis = value;
    if (other != start && !refusal_of([&] { trial.require(other); })) candidates.push_back({other});
  }
  return race(std::move(candidates), trial);
}

Tuning first_that_runs(const Choices& choices, const Trial& trial) {
  std::optional<std::string> first_refusal;
  for (const std::string_view variant : choices.variants) {
    for (const Index vec : choices.vecs) {
      for (const Index block : choices.blocks) {
        const Tuning tuning{variant,
                            vec,
                            block,
                            choices.parts.front(),
                            choices.prefetch_levels.front(),
                            choices.prefetch_distances.front()};
        const auto refusal = refusal_of([&] { trial.require(tuning); });
        if (!refusal) return tuning;
        if (!first_refusal) first_refusal = refusal;
      }
    }
  }
  throw Skip(first_refusal.value_or("no variant applies"));
}

Tuning best_from(Tuning best, const Choices& choices, const Trial& trial) {
  best = improve(best, &Tuning::variant, choices.variants, trial);
  if (best.prefetches()) {
    best = improve(best, &Tuning::prefetch_level, choices.prefetch_levels, trial);
    best = improve(best, &Tuning::prefetch_distance, choices.prefetch_distances, trial);
  }
  best = improve(best, &Tuning::vec, choices.vecs, trial);
  best = improve(best, &Tuning::parts, choices.parts, trial);
  return improve(best, &Tuning::block, choices.blocks, trial);
}

}  // namespace

Tuning tune(const Choices& choices, const Trial& trial) {
  return best_from(first_that_runs(choices, trial), choices, trial);
}

Tuning retune(const Tuning& partners, const Choices& choices, const Trial& trial) {
  const Tuning rival = best_from(partners, choices, trial);
  // The winner of several races was partly lucky, so it must win again, and every time.
  for (int round = 0; round < kRematches && rival != partners; ++round) {
    const bool rival_leads = round % 2 == 0;
    const double first = trial.sample(rival_leads ? rival : partners);
    const double second = trial.sample(rival_leads ? partners : rival);
    if ((rival_leads ? first / second : second / first) > kClearWin) return partners;
  }
  return rival;
}

}  // namespace spatter
