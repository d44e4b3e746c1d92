// test_machine_code.py holds the same rules against ptxas.

#include "profiler/counts/merges.hpp"

#include <gtest/gtest.h>

#include "tests/profiler/ptx_runner.hpp"

namespace spatter::profiler {
namespace {

// The bytes of each shared access that is left, with a ? where that is unsure. %r1 points to the
// thread's own `stride` bytes of `s`, and %p0 differs between lanes.
std::string widths(const std::string& body, int stride = 16, const std::string& arrays = "") {
  const auto modules = ptx::parse(
      ptx::kernel_with(arrays +
                       ".shared .align 4 .b8 s[4096]; mov.u32 %r1, s; mad.lo.u32 %r1, %t, " +
                       std::to_string(stride) + ", %r1; setp.lt.u32 %p0, %t, 5; " + body),
      "test.ptx");
  const ptx::Program program = ptx::compile(modules[0], *modules[0].kernels()[0]);
  const auto merges = merges_of(program);
  std::string text;
  for (std::size_t i = 0; i < merges.size(); ++i) {
    for (const Merge& merge : merges[i]) {
      if (merge.role == Merge::Role::kAbsorbed) continue;
      text += (text.empty() ? "" : " ") +
              std::to_string(std::max(merge.bytes, program.code[i].type.bytes)) +
              (merge.is_unsure ? "?" : "");
    }
  }
  return text;
}

std::string loads(std::initializer_list<int> offsets, const std::string& type = "u32") {
  std::string text;
  for (const int offset : offsets)
    text += "ld.shared." + type + " %r2, [%r1+" + std::to_string(offset) + "]; ";
  return text;
}

std::string stores(std::initializer_list<int> offsets) {
  std::string text;
  for (const int offset : offsets)
    text += "st.shared.u32 [%r1+" + std::to_string(offset) + "], %t; ";
  return text;
}

std::string loop(const std::string& body, const std::string& trips) {
  return "mov.u32 %r3, 0; AGAIN: " + body +
         "add.u32 %r1, %r1, 4; add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, " + trips +
         "; @%p1 bra AGAIN;";
}

TEST(Merges, NeighboursMergeAsFarAsTheyAreSurelyAligned) {
  EXPECT_EQ(widths(loads({12, 0, 8, 4})), "16");
  EXPECT_EQ(widths(loads({0, 4, 8, 12}), 8), "8 8");
  EXPECT_EQ(widths(loads({0, 4, 8, 12}), 20), "4 4 4 4");
  EXPECT_EQ(widths(loads({4, 8})), "4 4");
  EXPECT_EQ(widths(loads({0, 1, 2, 3}, "u8")), "1 1 1 1");
}

TEST(Merges, ALoadMayFetchAWordTooManyButAStoreMayNot) {
  EXPECT_EQ(widths(loads({0, 8, 12})), "16");
  EXPECT_EQ(widths(stores({0, 4, 8})), "8 4");
  EXPECT_EQ(widths(stores({0, 4, 8, 12})), "16");
}

TEST(Merges, AnArrayLiesAfterThoseDeclaredBeforeIt) {
  EXPECT_EQ(widths(loads({0, 4, 8, 12}) + "mov.u32 %r4, first;", 16, ".shared .b32 first; "),
            "16 4");
}

TEST(Merges, NothingMergesAcrossABarrierOrAnAccessOfTheOtherKind) {
  EXPECT_EQ(widths(loads({0}) + "bar.sync 0; " + loads({4})), "4 4");
  EXPECT_EQ(widths(loads({0}) + stores({64}) + loads({4})), "4 4 4");
  EXPECT_EQ(widths(loads({0, 4}, "volatile.u32")), "4 4");
}

TEST(Merges, OnlyLoadsMergeAcrossABranch) {
  const std::string branch = "@%p0 bra PAST; st.global.u32 [%out], %t; PAST: ";
  EXPECT_EQ(widths(loads({0}) + branch + loads({4})), "8");
  EXPECT_EQ(widths(stores({0}) + branch + stores({4})), "4 4");
}

TEST(Merges, TripsOfAShortLoopMergeIfTheirNumberIsConstant) {
  EXPECT_EQ(widths(loop(loads({0}), "10")), "16 16 8");
  EXPECT_EQ(widths(loop(loads({0}), "%t")), "4");
  EXPECT_EQ(widths(loop(".pragma \"nounroll\"; " + loads({0}), "10")), "4");
}

TEST(Merges, WhatPtxasMergesOnlySometimesIsUnsure) {
  EXPECT_EQ(widths(loads({0, 2}, "u16")), "2? 2?");
  EXPECT_EQ(widths(loads({0}) + "@%p0 " + loads({4})), "4? 4?");
  EXPECT_EQ(widths(loop(loads({0}), "1000")), "4?");
  EXPECT_EQ(widths(loop(loads({0}), "1000"), 20), "4");
}

}  // namespace
}  // namespace spatter::profiler
