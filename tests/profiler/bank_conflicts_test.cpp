#include "profiler/counts/bank_conflicts.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <random>
#include <set>

namespace spatter::profiler {
namespace {

using ptx::Access;
using Counts = std::pair<std::uint64_t, std::uint64_t>;  // Wavefronts, and the ideal.

LaneOffsets offsets_of(unsigned bytes, const std::function<unsigned(unsigned)>& element) {
  LaneOffsets offsets;
  for (unsigned lane = 0; lane < 32; ++lane)
    offsets[lane] = element(lane) == kIdle ? kIdle : bytes * element(lane);
  return offsets;
}

Counts counts(unsigned bytes, const std::function<unsigned(unsigned)>& element,
              Access access = Access::kLoad) {
  const Cost cost = wavefronts_of(offsets_of(bytes, element), bytes, access);
  return {cost.actual, cost.ideal};
}

TEST(BankConflicts, AStrideOfWordsConflictsByWhatItSharesWith32) {
  for (unsigned stride = 1; stride <= 66; ++stride)
    EXPECT_EQ(counts(4, [=](unsigned lane) { return stride * lane; }),
              Counts(std::gcd(stride, 32), 1));
}

TEST(BankConflicts, LanesShareAWordUnlessTheyAreAtomic) {
  EXPECT_EQ(counts(
                1, [](unsigned lane) { return lane; }, Access::kStore),
            Counts(1, 1));
  EXPECT_EQ(counts(2, [](unsigned lane) { return lane % 2 * 64 + lane / 16; }), Counts(2, 1));
  EXPECT_EQ(counts(4, [](unsigned) { return 7; }), Counts(1, 1));
  EXPECT_EQ(counts(
                4, [](unsigned) { return 7; }, Access::kAtomic),
            Counts(32, 1));
}

TEST(BankConflicts, WideAccessesAreServedByPartsOfAWarp) {
  EXPECT_EQ(counts(8, [](unsigned lane) { return lane; }), Counts(2, 2));
  EXPECT_EQ(counts(8, [](unsigned lane) { return 2 * lane; }), Counts(4, 2));
  EXPECT_EQ(counts(8, [](unsigned lane) { return lane < 16 ? lane : kIdle; }), Counts(1, 1));
  EXPECT_EQ(counts(8, [](unsigned lane) { return lane / 2; }), Counts(1, 1));
  EXPECT_EQ(counts(
                8, [](unsigned lane) { return lane / 2; }, Access::kStore),
            Counts(2, 2));
  EXPECT_EQ(counts(16, [](unsigned lane) { return lane; }), Counts(4, 4));
  EXPECT_EQ(counts(16, [](unsigned lane) { return 8 * lane; }), Counts(32, 4));
  EXPECT_EQ(counts(16, [](unsigned) { return 3; }), Counts(2, 2));
}

TEST(BankConflicts, RandomNarrowRequestsTakeTheirFullestBank) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const unsigned bytes = 1U << trial % 3;
    LaneOffsets offsets;
    std::set<unsigned> words[32];
    std::size_t fullest = 0;
    for (std::uint32_t& offset : offsets) {
      offset = random() % 4 == 0 ? kIdle : random() % (trial + 1) * bytes;
      if (offset == kIdle) continue;
      words[offset / 4 % 32].insert(offset / 4);
      fullest = std::max(fullest, words[offset / 4 % 32].size());
    }
    EXPECT_EQ(wavefronts_of(offsets, bytes, Access::kLoad).actual, fullest);
  }
}

std::optional<Padding> padding_of(unsigned bytes, unsigned row, unsigned step = 1) {
  SharedRequests rows{bytes, Access::kStore, {}};
  SharedRequests columns{bytes, Access::kLoad, {}};
  for (unsigned i = 0; i < 32; ++i) {
    rows.counts[offsets_of(bytes, [=](unsigned lane) { return i * row + lane; })] = 1;
    columns.counts[offsets_of(bytes, [=](unsigned lane) { return lane / step * row + i; })] = 1;
  }
  const SharedRequests* const both[] = {&rows, &columns};
  return best_padding(both, 0);
}

TEST(BankConflicts, APaddingIsAWholeElementAfterEachRow) {
  for (const unsigned bytes : {4U, 8U, 16U}) {
    const Padding padding = padding_of(bytes, 64).value();
    EXPECT_EQ(Counts(padding.row_bytes, padding.pad_bytes), Counts(64 * bytes, bytes));
    EXPECT_EQ(padding.padded_wavefronts, 64 * bytes / 4);
  }
  EXPECT_FALSE(padding_of(4, 33));
  EXPECT_FALSE(padding_of(4, 64, 32));
}

}  // namespace
}  // namespace spatter::profiler
