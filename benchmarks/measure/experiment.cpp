#include "benchmarks/measure/experiment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cmath>
#include <numeric>

#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/measure/tuner.hpp"
#include "kernels/check.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

// Reading the clock takes tens of nanoseconds, and a GPU's events tick every 0.5 us.
constexpr double kShortestPass = 5e-6;
constexpr double kBurstSeconds = 20e-6;
constexpr double kLargestBurst = 4096;
constexpr double kShortPass = 5e-3;

// Ranks with different slices or devices may offer different choices; all race the first rank's.
Choices first_ranks(const Choices& own, const Ranks& ranks) {
  const auto shared = [&](const auto& values) {
    return ranks.gather(fmt::format("{}", fmt::join(values, ","))).front();
  };
  const std::string variants = shared(own.variants);
  Choices choices{{}, {}, parse_integers(shared(own.blocks)), {}};
  for (const std::string_view variant : split(variants, ','))
    choices.variants.emplace_back(variant);
  for (const Index vec : parse_integers(shared(own.vecs)))
    choices.vecs.push_back(static_cast<int>(vec));
  for (const Index streams : parse_integers(shared(own.streams), 1))
    choices.streams.push_back(static_cast<int>(streams));
  return choices;
}

bool ranks_share_a_card(const Device& device, const Ranks& ranks) {
  const auto cards = ranks.gather(device.hardware());
  const auto sharers = std::ranges::count_if(
      ranks.neighbours(), [&](int rank) { return cards[rank] == cards[ranks.rank()]; });
  return greatest_over(ranks, !device.is_host && sharers > 1 ? 1 : 0) > 0;
}

}  // namespace

bool needs_trial(const Case& c) {
  return c.kernel->fields == nullptr && c.impl != kPlain &&
         (c.impl == kTuned || c.vec == 0 || c.block == 0);
}

Experiment::Experiment(const Case& c, Backend& backend, const Host& host, const Ranks& ranks)
    : case_(c),
      host_(host),
      ranks_(ranks),
      shares_card_(ranks_share_a_card(backend.device(), ranks)) {
  // No rank allocates until all have measured the node's free memory.
  together_unless_interrupted(ranks_, [&] { plan_ = plan_for(c, backend, ranks); });
  together_unless_interrupted(ranks_, [&] { workload_ = backend.prepare(plan_.job); });
  poison();
}

void Experiment::poison() {
  if (!is_poisoned_) together_unless_interrupted(ranks_, [&] { workload_->poison(); });
  is_poisoned_ = true;
  passes_ = 0;
}

Tuning Experiment::tune() {
  Choices choices = first_ranks(workload_->choices(), ranks_);
  if (case_.impl != kTuned) choices.variants = {case_.impl};
  if (case_.vec > 0 || case_.impl == kPlain) choices.vecs = {case_.vec};
  if (case_.block > 0 || case_.impl == kPlain) choices.blocks = {case_.block};
  if (!needs_trial(case_)) choices.streams = {1};
  Index burst = 0;
  std::string settled;
  return spatter::tune(choices, {[&](const Tuning& tuning) { use(tuning); },
                                 [&](const Tuning& tuning) {
                                   tuning_ = tuning;
                                   if (burst == 0) burst = choose_burst();
                                   double seconds = std::ranges::max(run(burst));
                                   // A short pass is helped or hurt by what another variant left in
                                   // the cache.
                                   if (std::exchange(settled, tuning.variant) != tuning.variant &&
                                       seconds < kShortPass) {
                                     run(std::max(plan_.job.worksets - 1, burst));
                                     seconds = std::ranges::max(run(burst));
                                   }
                                   return seconds;
                                 }});
}

void Experiment::use(const Tuning& tuning) {
  together_unless_interrupted(ranks_, [&] { workload_->require(tuning); });
  tuning_ = tuning;
}

Index Experiment::choose_burst() {
  // Only a small pass can be that short, and a large one is too dear to run for nothing.
  constexpr double kSmallPassBytes = 64 << 20;
  if (greatest_over(ranks_, static_cast<double>(plan_.bytes_moved)) >= kSmallPassBytes) return 1;
  double seconds = std::ranges::max(run(1));
  for (int tries = 0; tries < 4 && seconds < 100 * kShortestPass; ++tries)
    seconds = std::min(seconds, std::ranges::max(run(1)));
  return seconds >= kShortestPass
             ? 1
             : static_cast<Index>(std::min(std::ceil(kBurstSeconds / seconds), kLargestBurst));
}

std::vector<double> Experiment::run(Index passes) {
  // One collective a pass: a rank with something to say sends a time of -1, and then says it.
  double seconds = -1;
  std::exception_ptr error;
  is_poisoned_ = false;
  ranks_.wait_for_all();
  const auto start = std::chrono::steady_clock::now();
  try {
    if (!interrupt_is_pending())
      seconds = workload_->run(tuning_, passes_ % plan_.job.worksets, passes);
  } catch (...) {
    error = std::current_exception();
  }
  // A shared card runs the ranks' kernels in turn, and its own clock does not see the wait.
  if (shares_card_ && seconds > 0) {
    seconds = std::max(
        seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  passes_ += passes;
  std::vector<double> all = ranks_.gather(seconds);
  if (std::ranges::all_of(all, [](double time) { return time > 0; })) return all;
  together_unless_interrupted(ranks_, [&] {
    if (error) std::rethrow_exception(error);
  });
  throw Failure("the device's clock gave a pass no time at all");
}

Timings Experiment::time(Index samples, Index burst) {
  poison();
  run(std::max(plan_.job.worksets, burst));
  Timings timings;
  double least_sum = INFINITY;
  for (Index sample = 0; sample < samples; ++sample) {
    std::vector<double> seconds = run(burst);
    for (double& one : seconds) one /= static_cast<double>(burst);
    timings.seconds.push_back(std::ranges::max(seconds));
    if (const double sum = std::accumulate(seconds.begin(), seconds.end(), 0.0); sum < least_sum) {
      least_sum = sum;
      timings.rank_seconds = std::move(seconds);
    }
  }
  return timings;
}

void Experiment::check() {
  together(ranks_, [&] {
    try {
      spatter::check(plan_.job, *workload_, tuning_, passes_, host_.topology.cpus());
    } catch (const WrongResult& wrong) {
      throw WrongResult(std::string("wrong result: ") + wrong.what());
    }
  });
}

}  // namespace spatter
