#include "benchmarks/passes.hpp"
#include "harness/measure/stream_file.hpp"
#include "harness/measure/tuner.hpp"
#include "harness/results/measurement.hpp"
#include "harness/results/statistics.hpp"
#include "tests/scratch.hpp"
#include "text/input_error.hpp"

namespace spatter::test {
namespace {

using testing::HasSubstr;

TEST(Statistics, MatchTheirDefinitions) {
  const std::vector<double> values = {4, 1, 2};
  EXPECT_DOUBLE_EQ(harmonic_mean(values), 12.0 / 7);
  EXPECT_DOUBLE_EQ(quantile(values, 0.75), 3);
  EXPECT_NEAR(coefficient_of_variation(values), 0.654654, 1e-6);
  EXPECT_EQ(coefficient_of_variation(std::vector<double>{5}), 0);
}

TEST(Statistics, IntervalsAreSciPys) {
  const std::vector<double> values = {4, 1, 2, 8, 5};
  EXPECT_NEAR(margin_of_mean(values), 3.4004, 0.005);  // stats.t.interval(0.95, 4, scale=sem)
  const std::vector<double> ones(5, 1);
  const Interval ratio = paired_ratio(values, ones);
  EXPECT_NEAR(ratio.value, 3.41995, 1e-4);  // exp(stats.trim_mean(log(values), 0.2))
}

std::map<std::string, double> counters_of(const Measurement& m) {
  std::map<std::string, double> counters;
  const auto enter = [&](benchmark::State& state) {
    BM_Passes(state, [&]() -> const Measurement& { return m; });
    EXPECT_EQ(state.iterations(), m.passes());
    counters.insert(state.counters.begin(), state.counters.end());
  };
  benchmark::RegisterBenchmark("passes", enter)->Iterations(1)->UseManualTime();
  benchmark::ConsoleReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "passes");
  benchmark::ClearRegisteredBenchmarks();
  return counters;
}

TEST(Counters, FollowTheContract) {
  Measurement m;
  m.timings = {{1, 3}, {1, 0.5}};
  m.rank_bytes = {100, 100};
  m.accesses = 8;
  m.workers = 4;
  m.line_bytes = 300;
  m.fetched_bytes = 600;
  EXPECT_FALSE(counters_of(m).contains("bytes_per_joule"));
  EXPECT_FALSE(counters_of(m).contains("effective_bandwidth_pct"));
  m.stream_bytes_per_second = 400;
  m.power = Power{50};
  auto counters = counters_of(m);
  EXPECT_EQ(counters["best_bytes_per_second"], 200);
  EXPECT_EQ(counters["effective_bandwidth_pct"], 50);
  EXPECT_EQ(counters["line_bandwidth_pct"], 150);
  EXPECT_EQ(counters["ns_per_access"], 1e9);
  EXPECT_EQ(counters["bytes_per_joule"], 4);
  EXPECT_EQ(counters["rank_mean_bytes_per_second"], 150);
  m.power = Power{50, 0.25};
  EXPECT_EQ(counters_of(m)["bytes_per_joule"], 1);
}

const Choices kChoices{{"a", "b", "c"}, {8, 4}, {0, 64}, {1, 2}};

double seconds_of(const Tuning& t) {
  return 1e-3 * (t.variant == "b" ? 1 : 1.2) * (t.vec == 4 ? 1 : 1.1) * (t.block == 0 ? 1 : 1.1) *
         (t.parts == 2 ? 1 : 1.1);
}

TEST(Tuner, FindsTheBestOnEveryAxisDespiteASpike) {
  int samples = 0;
  const auto noisy = [&](const Tuning& t) { return seconds_of(t) * (++samples == 2 ? 1.4 : 1); };
  EXPECT_EQ(tune(kChoices, {[](const Tuning&) {}, noisy}), (Tuning{"b", 4, 0, 2}));
}

TEST(Tuner, TakesTheEarliestAmongTiesAndTunesOnlyThePrefetchesThatAreMade) {
  Choices choices{{"plain", "prefetch"}};
  choices.prefetch_levels = {1, 2};
  choices.prefetch_distances = {64, 128};
  const auto pick = [&](double gain) {
    const auto sample = [=](const Tuning& t) {
      return 1e-3 / (t.prefetches() ? gain * (t.prefetch_level == 2 ? gain : 1) : 1);
    };
    return tune(choices, {[](const Tuning&) {}, sample});
  };
  EXPECT_EQ(pick(1.01), Tuning{"plain"});
  EXPECT_EQ(pick(1.1), (Tuning{"prefetch", 0, 0, 1, 2, 64}));
}

TEST(Tuner, LeavesAPartnersChoiceOnlyForOneThatWinsAgain) {
  const Tuning partners{"c", 4, 0, 2};
  EXPECT_EQ(retune(partners, kChoices, {[](const Tuning&) {}, seconds_of}), (Tuning{"b", 4, 0, 2}));
  // A rival that is as fast as the partner's choice, once the race of variants is over.
  bool races_variants = true;
  const auto lucky = [&](const Tuning& t) {
    races_variants = races_variants && t.vec == 4;
    return t.variant == "b" && races_variants ? 0.8e-3 : 1e-3;
  };
  EXPECT_EQ(retune(partners, kChoices, {[](const Tuning&) {}, lucky}), partners);
}

TEST(Tuner, NeverRunsWhatIsRefused) {
  const auto require = [](const Tuning& t) {
    if (t.variant != "c") throw Skip("no " + std::string(t.variant));
  };
  const auto sample = [](const Tuning& t) {
    EXPECT_EQ(t.variant, "c");
    return seconds_of(t);
  };
  EXPECT_EQ(tune(kChoices, {require, sample}).variant, "c");
  EXPECT_EQ(error_of<Skip>([&] { tune({{"a", "b"}, {1}, {1}}, {require, sample}); }), "no a");
}

TEST(Tuner, RunsEachSlowCandidateOnceAndASingleOneNever) {
  int samples = 0;
  const Trial trial{[](const Tuning&) {},
                    [&](const Tuning&) {
                      ++samples;
                      return 10.0;
                    }};
  tune({{"a"}, {1}, {1}}, trial);
  EXPECT_EQ(samples, 0);
  tune({{"a", "b", "c"}, {1}, {1}}, trial);
  EXPECT_EQ(samples, 3);
}

TEST(StreamFile, ReadsEachProgramsUnit) {
  const Scratch folder;
  const auto baseline = [](const std::string& text) {
    std::vector<std::string> warnings;
    return read_stream(text, warnings);
  };
  const auto read = [&](const char* text) { return baseline(folder.write("s.txt", text)); };
  EXPECT_EQ(baseline("37164"), 37164e6);
  EXPECT_EQ(read("Function    Best Rate MB/s  Avg time\r\nCopy:           20000.5     0.1\r\n"),
            20000.5e6);
  EXPECT_EQ(read("Function    MiBytes/sec Min (sec)\nCopy        1000.000    0.1\n"),
            1000.0 * (1 << 20));
  EXPECT_EQ(read("function,num_times,n_elements,sizeof,max_GB_per_sec,min_runtime\nCopy,100,"
                 "33554432,8,41.5,0.01\n"),
            41.5e9);
  EXPECT_EQ(read("function\tnum_times\tmax_MB_per_sec\nCopy\t100\t7\n"), 7e6);
  EXPECT_THAT(error_of<InputError>([&] { read("function,max_MB_per_sec\nCopy,\"41,000\"\n"); }),
              HasSubstr("thousands"));
  EXPECT_THAT(error_of<InputError>([&] { read("Triad: 5\n"); }), HasSubstr("no Copy line"));
  EXPECT_THAT(error_of<InputError>([&] { read("Function MB/s\nCopy: 1,5\n"); }),
              HasSubstr("line 2"));
  EXPECT_THAT(error_of<InputError>([&] { baseline("40GB"); }), HasSubstr("neither"));
}

}  // namespace
}  // namespace spatter::test
