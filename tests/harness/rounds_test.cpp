#include "harness/measure/rounds.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "harness/measure/disturbance.hpp"
#include "harness/results/statistics.hpp"

namespace spatter {
namespace {

// Its speed wanders over a factor of two, each pass is noisy, and now and then one stalls.
class DriftingDevice {
 public:
  explicit DriftingDevice(unsigned seed, double step = 0.03) : random_(seed), step_(step) {}

  TimedKernel kernel(double seconds) {
    const auto run = [=, this](Index passes) {
      drift_ = std::clamp(drift_ * noise(step_), 0.7, 1.4);
      const double stall = random_() % 25 == 0 ? 3 : 1;
      return std::vector{seconds * static_cast<double>(passes) * drift_ * noise(0.02) * stall};
    };
    return {.run = run, .seconds = seconds};
  }

 private:
  double noise(double sigma) { return std::lognormal_distribution(0.0, sigma)(random_); }

  std::mt19937 random_;
  double step_;
  double drift_ = 1;
};

constexpr unsigned kTrials = 400;

RoundsResult time_in_turns(const std::vector<TimedKernel>& kernels, const Effort& effort = {}) {
  Schedule schedule;
  return run_rounds(kernels, {}, effort, schedule);
}

Interval speedup_found(unsigned seed, double true_speedup) {
  DriftingDevice device(seed);
  const auto result = time_in_turns({device.kernel(0.01 * true_speedup), device.kernel(0.01)});
  return paired_ratio(result.kernels[0].rounds, result.kernels[1].rounds);
}

TEST(Rounds, KeepANullDifferenceNullInTheMeansThatCompareSees) {
  unsigned close = 0;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    DriftingDevice device(seed);
    const auto result = time_in_turns({device.kernel(0.01), device.kernel(0.01)});
    close += std::abs(mean(result.kernels[0].seconds) / mean(result.kernels[1].seconds) - 1) < 0.03;
  }
  EXPECT_GE(close, 0.98 * kTrials);
}

TEST(Rounds, FindATrueFivePercent) {
  unsigned found = 0;
  for (unsigned seed = 0; seed < kTrials; ++seed) found += speedup_found(seed, 1.05).low > 1;
  EXPECT_GE(found, 0.9 * kTrials);
}

TEST(Rounds, GiveIntervalsThatCoverAboutNinetyFivePercent) {
  unsigned ratios = 0;
  unsigned means = 0;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const Interval found = speedup_found(seed, 1.2);
    ratios += found.low < 1.2 && 1.2 < found.high;
    DriftingDevice steady(seed, 1e-9);
    const Timings timings = time_in_turns({steady.kernel(0.01)}).kernels[0];
    means += std::abs(mean(timings.seconds) - 0.01) < margin_of_mean(timings.rounds);
  }
  EXPECT_NEAR(ratios, 0.95 * kTrials, 0.04 * kTrials);
  EXPECT_NEAR(means, 0.95 * kTrials, 0.04 * kTrials);
}

TEST(Rounds, RepeatADisturbedRoundABoundedNumberOfTimesAndNeverAnExactOne) {
  double seconds = 0.01;
  const TimedKernel ever_slower{.run = [&](Index) { return std::vector{seconds *= 1.2}; },
                                .seconds = 0.01};
  const RoundsResult result = time_in_turns({ever_slower});
  EXPECT_EQ(result.repeated_rounds, 8);
  EXPECT_EQ(result.kernels[0].seconds.size(), 16U);
  const RoundsResult exact = time_in_turns({ever_slower}, {.runs = 37, .is_exact = true});
  EXPECT_EQ(exact.repeated_rounds, 0);
  EXPECT_EQ(exact.kernels[0].seconds.size(), 37U);
}

TEST(Rounds, RotateAndWarmUpAfterWhatLeavesAnotherCacheState) {
  std::string log;
  const auto logged = [&](char name, const char* state) {
    const auto run = [&log, name](Index passes) {
      log += passes == 1 ? name : '.';
      return std::vector{0.01};
    };
    return TimedKernel{.run = run, .seconds = 0.01, .cache_state = state, .warm_passes = 2};
  };
  Schedule schedule;
  run_rounds(std::vector{logged('A', "x"), logged('B', "x")}, std::vector{logged('S', "y")},
             {.runs = 4}, schedule);
  EXPECT_EQ(log, ".SS.ABBAAB.SS.BA");
}

TEST(Rounds, LastTheLeastTimeThoughTheFirstGuessWasWrong) {
  const TimedKernel quick{.run = [](Index) { return std::vector{1e-4}; }, .seconds = 1e-2};
  const auto seconds = time_in_turns({quick}, {.min_seconds = 0.05, .runs = 7}).kernels[0].seconds;
  EXPECT_GE(seconds.size(), 500U);
  EXPECT_EQ(seconds.size() % 7, 0U);
}

TEST(Rounds, MakeUpAQuickEntrantsTimeInOneRoundBesideLongPasses) {
  const TimedKernel quick{.run = [](Index) { return std::vector{1e-4}; }, .seconds = 1e-2};
  const TimedKernel slow{.run = [](Index) { return std::vector{0.2}; }, .seconds = 0.2};
  const RoundsResult result = time_in_turns({quick, slow}, {.min_seconds = 0.05});
  EXPECT_GE(result.kernels[0].seconds.size(), 500U);
  EXPECT_EQ(result.kernels[1].seconds.size(), 11U);
}

TEST(Rounds, AreFewerInLittleTimeButEnoughForAnInterval) {
  const TimedKernel slow{.run = [](Index) { return std::vector{0.25}; }, .seconds = 0.25};
  const auto rounds_in = [&](double seconds) {
    return time_in_turns({slow, slow}, {.most_seconds = seconds}).kernels[0].rounds.size();
  };
  EXPECT_EQ(rounds_in(100), 10U);
  EXPECT_EQ(rounds_in(4.5), 6U);
  EXPECT_EQ(rounds_in(-1), 4U);
}

// The seconds of retries, if every attempt asks for three.
double retry_seconds(const std::vector<double>& attempts) {
  RetryBudget budget;
  budget.expect(attempts.size());
  double spent = 0;
  for (const double seconds : attempts) {
    budget.count_first_attempt(seconds);
    for (int retries = 0; retries < 3 && budget.allows_retry(seconds); ++retries) {
      budget.count_retry(seconds);
      spent += seconds;
    }
  }
  return spent;
}

TEST(RetryBudget, IsAQuarterOfTheRunAndOpenToTheFirstCase) {
  EXPECT_EQ(retry_seconds(std::vector(40, 1.0)), 10);
  EXPECT_EQ(retry_seconds({5}), 0);
  std::vector attempts(40, 0.1);
  attempts.front() = 60;
  EXPECT_LE(retry_seconds(attempts), (60 + 3.9) / 4);
  RetryBudget budget;
  budget.expect(30);
  budget.count_first_attempt(1);
  EXPECT_TRUE(budget.allows_retry(1));
}

}  // namespace
}  // namespace spatter
