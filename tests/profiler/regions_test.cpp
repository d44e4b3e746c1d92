#include "profiler/counts/regions.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "profiler/counts/access_graph.hpp"

namespace spatter::profiler {
namespace {

// Tries every run, shortest and lowest first.
template <class Worth>
ByteRange best_by_search(Regions regions, std::int64_t most_bytes, const Worth& worth_of) {
  ByteRange best;
  std::int64_t best_worth = 0;
  for (std::int64_t bytes = kRegionBytes; bytes <= most_bytes; bytes += kRegionBytes) {
    for (const Region& first : regions) {
      const ByteRange range{first.number * kRegionBytes, first.number * kRegionBytes + bytes};
      std::int64_t worth = 0;
      for (const Region& region : regions) {
        if (region.number >= first.number && region.number * kRegionBytes < range.end)
          worth += worth_of(region);
      }
      if (worth > best_worth) best = range;
      best_worth = std::max(best_worth, worth);
    }
  }
  return best;
}

TEST(ProfileRegions, RangesAreThoseThatASearchFinds) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<Region> regions(random() % 12);
    std::int64_t number = -5;
    for (Region& region : regions) region = {number += 1 + random() % 3, 1 + random() % 3};
    const std::uint64_t frequent = 2 + random() % 2;
    const Regions faar = frequent_range(regions, frequent);
    ASSERT_EQ(bytes_of(faar), best_by_search(regions, 40 * kRegionBytes, [&](const Region& r) {
                return r.visits >= frequent ? 1 : -1;
              }));
    const std::int64_t room = kRegionBytes + random() % 300;
    ASSERT_EQ(bytes_of(best_part(faar, room)),
              best_by_search(faar, room, [](const Region& r) { return r.visits - 1; }));
  }
}

TEST(ProfileRegions, ClassesAreThoseOfThePapersTable) {
  EXPECT_EQ((Score{2005, 2406}.class_name()), "persistent");
  EXPECT_EQ((Score{688, 816}.class_name()), "persistent");
  EXPECT_EQ((Score{292, 2416}.class_name()), "streaming");
  EXPECT_EQ((Score{264, 276}.class_name()), "persistent");
}

TEST(ProfileRegions, BothThresholdsBelongToNormal) {
  EXPECT_EQ((Score{329, 1000}.class_name()), "streaming");
  EXPECT_EQ((Score{33, 100}.class_name()), "normal");
  EXPECT_EQ((Score{66, 100}.class_name()), "normal");
  EXPECT_EQ((Score{661, 1000}.class_name()), "persistent");
  EXPECT_FALSE(Score{}.class_name());
  EXPECT_FALSE(Score{}.frequency_score());
}

TEST(ProfileGraph, IsBoundedAndKeepsEveryPhaseOfALoop) {
  AccessGraph graph;
  constexpr std::uint64_t kCount = 1 << 20;
  for (std::uint64_t i = 0; i < kCount; ++i) graph.add(i % 4);
  ASSERT_LE(graph.points().size(), AccessGraph::kMostPoints);
  int counts[2][4] = {};
  for (const auto& [order, address] : graph.points()) ++counts[order * 2 / kCount][address];
  for (const auto& half : counts) {
    for (const int count : half) EXPECT_GT(count, 200);
  }
}

}  // namespace
}  // namespace spatter::profiler
