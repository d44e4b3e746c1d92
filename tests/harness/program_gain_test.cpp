#include "harness/explain/program_gain.hpp"

#include <gtest/gtest.h>

namespace spatter::explain {
namespace {

TEST(ProgramGain, AdviceIsWithheldJustPastEitherBound) {
  EXPECT_TRUE(why_withheld(0.49));
  EXPECT_FALSE(why_withheld(0.5));
  EXPECT_FALSE(why_withheld(1.5));
  EXPECT_TRUE(why_withheld(1.51));
}

TEST(ProgramGain, ALossInTheReplayIsALossInTheProgram) {
  EXPECT_DOUBLE_EQ(program_speedup(0.5, 0.5, 0.5), 0.8);
}

TEST(ProgramGain, AReorderingNeedsARunThatIsLongEnoughToPayForIt) {
  const Origin timed{.weight = 100, .seconds = 1};
  EXPECT_EQ(needs_to_pay(50, timed), "");
  EXPECT_NE(needs_to_pay(51, timed), "");
  EXPECT_EQ(needs_to_pay(51, {.seconds = 1}), "");
}

}  // namespace
}  // namespace spatter::explain
