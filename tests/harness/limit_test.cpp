#include "harness/explain/limit.hpp"

#include <gmock/gmock.h>

#include "harness/results/explanation.hpp"

namespace spatter::explain {
namespace {

using testing::HasSubstr;
using testing::Not;

Interval about(double gain) { return {gain, 0.98 * gain, 1.02 * gain}; }

// A random gather from memory, a line for each access.
Evidence scattered() {
  return {.nanoseconds = 45,
          .huge_gain = about(1.05),
          .cached_gain = about(50),
          .far_bytes = 80,
          .scattered_lines = 1,
          .memory_bytes_per_second = 3.5e9,
          .stream_bytes_per_second = 40e9,
          .latency = {{190, 17}}};
}

TEST(Limit, IsLatencyWithTheMissesInFlightOfLittlesLaw) {
  const Limit limit = limit_of(scattered());
  EXPECT_EQ(limit.name, "latency");
  EXPECT_EQ(limit.evidence,
            "The limit is latency: 45 ns an access against 190 ns of latency: about 4 misses in "
            "flight, where pointer chasing on this core keeps 17.");
}

TEST(Limit, IsTheCauseWhoseRemovalGainsMostAndTheOtherIsNamedToo) {
  Evidence e = scattered();
  e.huge_gain = about(2);
  e.apart_gain = about(1.6);
  EXPECT_EQ(limit_of(e).name, "tlb");
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("Contention counts too: it is 1.60x"));
  e.apart_gain = about(3);
  EXPECT_EQ(limit_of(e).name, "contention");
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("The TLB counts too: it is 2.00x"));
}

TEST(Limit, IsNoCauseWhoseGainCouldBeNone) {
  Evidence e = scattered();
  e.huge_gain = e.apart_gain = Interval{2, 0.9, 4.4};
  EXPECT_EQ(limit_of(e).evidence, limit_of(scattered()).evidence);
}

TEST(Limit, IsTheTlbSoonerForDataInTheCoresCaches) {
  Evidence e = scattered();
  e.huge_gain = about(1.3);
  EXPECT_EQ(limit_of(e).name, "latency");
  e.far_bytes = 0;
  EXPECT_EQ(limit_of(e).name, "tlb");
}

TEST(Limit, IsBandwidthSoonerForLinesThatComeInOrder) {
  Evidence e = scattered();
  e.memory_bytes_per_second = 28e9;
  EXPECT_EQ(limit_of(e).name, "latency");
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("Bandwidth is close behind"));
  e.scattered_lines = 0.01;
  EXPECT_EQ(limit_of(e).name, "bandwidth");
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("70% of the 40 GB/s"));
  e.memory_bytes_per_second = 0;
  e.last_cache = "L3";
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("the bandwidth of L3"));
}

TEST(Limit, IsTheCoreWhenACacheWouldNotHelp) {
  Evidence e = scattered();
  e.cached_gain = about(1.1);
  EXPECT_EQ(limit_of(e).name, "core");
  EXPECT_THAT(limit_of(e).evidence, Not(HasSubstr("disagree")));
  EXPECT_THAT(limit_of(e).evidence, Not(HasSubstr("in doubt")));
  e.cached_gain = about(0.5);
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("in doubt"));
  e.cached_gain = about(3);
  e.far_bytes = e.scattered_lines = e.memory_bytes_per_second = 0;
  EXPECT_EQ(limit_of(e).name, "core");
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("disagree"));
}

TEST(Limit, SaysWhatCouldNotBeTested) {
  Evidence e = scattered();
  e.lacks_huge_pages = true;
  e.stream_bytes_per_second.reset();
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("huge pages were not granted"));
  EXPECT_THAT(limit_of(e).evidence, HasSubstr("no STREAM baseline"));
}

TEST(Finding, GainsOnlyIfItIsSureAndLargeEnough) {
  const auto of = [](Interval speedup, bool is_same = false) {
    return Finding{"sort", "", speedup, is_same};
  };
  EXPECT_TRUE(of({1.2, 1.1, 1.3}).gains());
  EXPECT_FALSE(of({1.2, 0.99, 1.4}).gains());
  EXPECT_FALSE(of({1.02, 1.01, 1.03}).gains());
  EXPECT_FALSE(of({1.2, 1.1, 1.3}, true).gains());
  EXPECT_TRUE(of({0.8, 0.7, 0.9}).loses());
  EXPECT_FALSE(of({0.8, 0.6, 1.1}).loses());
}

}  // namespace
}  // namespace spatter::explain
