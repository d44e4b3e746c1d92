// Divergence, synchronisation, faults, and values that nobody gave.

#include <gtest/gtest.h>

#include <functional>

#include "tests/profiler/ptx_runner.hpp"

namespace spatter::ptx {
namespace {

using Masks = std::vector<Mask>;
using Strings = std::vector<std::string>;

// `body` leaves its result in %r0.
void expect_results(const std::string& body, std::uint32_t threads,
                    const std::function<unsigned(unsigned)>& result,
                    const std::string& declarations = "") {
  std::vector<std::uint64_t> expected(threads);
  for (unsigned t = 0; t < threads; ++t) expected[t] = result(t);
  Runner runner(kernel_with(body + " st.u32 [%out], %r0;", declarations));
  EXPECT_EQ(runner.outputs(threads), expected) << body;
  EXPECT_EQ(runner.guesses, Strings{}) << body;
}

Masks requests_of(const std::string& body, const std::string& declarations = "") {
  Runner runner(kernel_with(body, declarations));
  runner.outputs(32);
  return runner.requests;
}

Strings guesses_of(const std::string& body) {
  Runner runner(kernel_with("ld.global.u32 %r1, [%in]; " + body));
  runner.outputs(32);
  return runner.guesses;
}

std::string fault_of(const std::string& body, const std::string& declarations = "") {
  Runner runner(kernel_with(body, declarations));
  runner.launch.step_budget = 100'000;
  return message_of<Fault>([&] { runner.outputs(64); });
}

TEST(PtxDivergence, LanesMeetAgainThoughOnePathLiesAfterTheJoin) {
  EXPECT_EQ(requests_of("setp.lt.u32 %p1, %t, 8; @%p1 bra COLD; JOIN: st.u32 [%out], 1; ret;"
                        "COLD: st.u32 [%out], 2; bra JOIN;"),
            (Masks{0xff, kAllLanes}));
}

TEST(PtxSynchronisation, OneLaneOfEachWarpIsElected) {
  expect_results("elect.sync %r1|%p1, -1; selp.u32 %r0, 7, %r1, %p1;", 64,
                 [](unsigned t) { return t % 32 == 0 ? 7 : 0; });
}

TEST(PtxSynchronisation, AnMbarrierWaitsForItsArrivalsAndItsBytes) {
  // The first warp waits, while the last thread copies its own output into shared memory.
  expect_results(
      "setp.eq.u32 %p1, %t, 62; @%p1 mbarrier.init.shared.b64 [gate], 64; st.u64 [%out], 5;"
      "bar.sync 0; @!%p1 mbarrier.arrive.shared.b64 _, [gate];"
      "@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [gate], 16; nanosleep.u32 1; bra NEXT; NEXT:"
      "@%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [%out], 16, "
      "[gate];"
      "WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [gate], 0; @!%p2 bra WAIT;"
      "ld.shared.u32 %r0, [s+8];",
      64, [](unsigned) { return 5; }, ".shared .align 16 .b8 s[16]; .shared .b64 gate;");
}

TEST(PtxDivergence, LanesThatContinueWaitForTheRestOfTheLoop) {
  EXPECT_EQ(
      requests_of("setp.lt.u32 %p1, %t, 8; mov.u32 %r1, 0;"
                  "TOP: add.u32 %r1, %r1, 1; setp.gt.u32 %p2, %r1, 2; @%p2 ret; st.u32 [%out], 1;"
                  "@%p1 bra TOP; st.u32 [%out], 2; bra TOP;"),
      (Masks{kAllLanes, ~0xffU, kAllLanes, ~0xffU}));
}

TEST(PtxDivergence, LanesThatLeaveALoopWaitAtItsExit) {
  EXPECT_EQ(requests_of("shr.u32 %r1, %t, 4; bra TOP; DONE: st.u32 [%out], 2; ret;"
                        "TOP: st.u32 [%out], 1; sub.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, 0; @%p1 "
                        "bra DONE; bra TOP;"),
            (Masks{kAllLanes, 0xffff0000, kAllLanes}));
}

TEST(PtxDivergence, LanesMeetAgainAfterACall) {
  EXPECT_EQ(requests_of("setp.lt.u32 %p1, %t, 8; @%p1 call f, (%out); st.u32 [%out], 1;",
                        ".func f(.reg .b64 p) { st.u32 [p], 1; }"),
            (Masks{0xff, kAllLanes}));
}

TEST(PtxDivergence, JumpTablesAndLoopsWithTwoEntries) {
  expect_results(
      "and.b32 %r1, %t, 1; mov.u32 %r0, 0; T: .branchtargets A, B; brx.idx %r1, T;"
      "A: add.u32 %r0, %r0, 10; B: add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 20; @%p1 bra A;",
      32, [](unsigned t) { return t % 2 == 0 ? 22 : 23; });
}

TEST(PtxWork, CountsEachStatementOnceForEachLaneThatReachesIt) {
  Runner runner(kHeader +
                ".entry k() { .reg .pred p; .reg .b32 r; setp.lt.u32 p, %tid.x, 8; @p bra END; "
                "mov.u32 r, 1; END: ret; }");
  const Work work = runner.run("k", {3}, {40});
  EXPECT_EQ(work.warp_instructions, 3 * 2 * 4U);
  EXPECT_EQ(work.thread_instructions, 3 * (40 * 3 + 32U));
}

TEST(PtxWarp, Shuffles) {
  expect_results("shfl.sync.up.b32 %r0, %t, 3, 0x1800, -1;", 32,
                 [](unsigned t) { return t % 8 < 3 ? t : t - 3; });
  expect_results("shfl.sync.down.b32 %r1|%p1, %t, 3, 31, -1; selp.b32 %r0, %r1, 99, %p1;", 32,
                 [](unsigned t) { return t < 29 ? t + 3 : 99; });
  expect_results("mov.b32 %r0, %t; shfl.sync.bfly.b32 %r0, %r0, 5, 31, -1;", 64,
                 [](unsigned t) { return t ^ 5; });
  expect_results("shfl.sync.idx.b32 %r0, %t, 2, 0x101f, -1;", 32,
                 [](unsigned t) { return t / 16 * 16 + 2; });
  expect_results(
      "setp.lt.u32 %p1, %t, 8; mov.b32 %r0, 0; @%p1 shfl.sync.down.b32 %r0, %t, 4, 31, 255;", 32,
      [](unsigned t) { return t < 4 ? t + 4 : 0; });
}

TEST(PtxWarp, VotesMatchesAndReductions) {
  const std::string low = "setp.lt.u32 %p1, %t, 8;";
  expect_results(low + "vote.sync.ballot.b32 %r0, !%p1, -1;", 20, [](unsigned) { return 0xfff00; });
  expect_results(low +
                     "selp.b32 %r1, 0xff, ~0xff, %p1; vote.sync.all.pred %p2, %p1, %r1; selp.b32 "
                     "%r0, 1, 0, %p2;",
                 32, [](unsigned t) { return t < 8; });
  expect_results("shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;", 32,
                 [](unsigned t) { return 15U << t / 4 * 4; });
  expect_results("redux.sync.add.u32 %r0, %t, -1;", 32, [](unsigned) { return 496; });
  expect_results(low + "mov.b32 %r0, 0; @%p1 activemask.b32 %r0;", 32,
                 [](unsigned t) { return t < 8 ? 0xff : 0; });
}

TEST(PtxWarp, ASyncInBothBranchesOrdersThem) {
  expect_results(
      ".shared .b32 s[2]; setp.eq.u32 %p1, %t, 0; @%p1 bra FIRST;"
      "st.shared.u32 [s], 5; bar.warp.sync -1; ld.shared.u32 %r0, [s+4]; bra END;"
      "FIRST: st.shared.u32 [s+4], 6; bar.warp.sync -1; ld.shared.u32 %r0, [s]; END:",
      32, [](unsigned t) { return t == 0 ? 5 : 6; });
}

TEST(PtxWarp, AShuffleWaitsForLanesThatComeByAnotherCall) {
  expect_results(
      "setp.lt.u32 %p1, %t, 16; @%p1 bra LOW; call (%r0), f, (%t); bra END; LOW: call (%r0), f, "
      "(%t); END:",
      32, [](unsigned t) { return t ^ 16; },
      ".func (.reg .b32 r) f(.reg .b32 x) { shfl.sync.bfly.b32 r, x, 16, 31, -1; }");
}

TEST(PtxBlock, Barriers) {
  expect_results("setp.lt.u32 %p1, %t, 40; bar.red.popc.u32 %r0, 0, %p1;", 100,
                 [](unsigned) { return 40; });
  expect_results(
      ".shared .b32 s; setp.ge.u32 %p1, %t, 70; @%p1 exit; setp.eq.u32 %p2, %t, 69;"
      "@%p2 st.shared.u32 [s], 7; bar.sync 0; ld.shared.u32 %r0, [s];",
      128, [](unsigned t) { return t < 70 ? 7 : 0; });
  expect_results(
      ".shared .b32 s; mov.b32 %r0, 0; setp.lt.u32 %p1, %t, 32; @%p1 bra TAKE;"
      "st.shared.u32 [s], 7; bar.arrive 1, 64; bra END; TAKE: bar.sync 1, 64; ld.shared.u32 %r0, "
      "[s]; END:",
      64, [](unsigned t) { return t < 32 ? 7 : 0; });
}

TEST(PtxBlock, AWarpThatSpinsLetsTheOthersRun) {
  expect_results(
      ".shared .b32 s; st.shared.u32 [s], 0; bar.sync 0; setp.eq.u32 %p1, %t, 63; @%p1 "
      "st.shared.u32 [s], 3;"
      "SPIN: ld.volatile.shared.u32 %r0, [s]; setp.eq.u32 %p2, %r0, 0; @%p2 bra SPIN;",
      64, [](unsigned) { return 3; });
}

TEST(PtxMemory, VariablesStartWithTheirInitialValues) {
  expect_results(
      "ld.const.u64 %d1, [p]; ld.u32 %r1, [%d1]; ld.global.u32 %r2, [g+4]; add.u32 %r0, %r1, %r2;",
      1, [](unsigned) { return 3; },
      ".global .u32 g[2][2] = {{1}, {3, 4}}; .const .u64 p = generic(g) + 8;");
}

TEST(PtxMemory, AsynchronousCopiesAreReadsAndFillWithZeros) {
  const std::string copy =
      ".shared .align 16 .b32 s[4]; setp.eq.u32 %p1, %t, 31; selp.b32 %r1, 4, 0, %p1;"
      "cp.async.cg.shared.global [s], [g], 16, %r1; cp.async.wait_all; ld.shared.v2.u32 {%r1, "
      "%r2}, [s];"
      "add.u32 %r0, %r1, %r2;";
  const std::string table = ".global .align 16 .u32 g[4] = {5, 6, 7, 8};";
  expect_results(
      copy, 32, [](unsigned) { return 5; }, table);
  EXPECT_EQ(requests_of(copy, table), Masks{0x80000000});
}

TEST(PtxMemory, AGenericLoadIsARequestOnlyWhereItLandsInGlobalMemory) {
  EXPECT_EQ(
      requests_of(
          ".shared .b32 s; cvta.shared.u64 %d1, s; and.b32 %r1, %t, 1; setp.eq.u32 %p1, %r1, 0;"
          "selp.b64 %d1, %d1, %in, %p1; ld.u32 %r1, [%d1]; ld.const.u32 %r1, [c];",
          ".const .u32 c = 1;"),
      Masks{0xaaaaaaaa});
}

TEST(PtxFaults, NameTheLineTheThreadAndTheCause) {
  EXPECT_EQ(fault_of("st.global.u64 [%out+8], 1;"),
            "test.ptx:5: 'st.global.u64' in thread 63 of block 0,0,0: it writes 8 bytes at offset "
            "512 of 'data', which has 512 bytes");
  const std::pair<std::string, std::string> cases[] = {
      {"ld.u32 %r1, [%out+-4];", "it reads 4 bytes at offset -4 of 'data', which has 512 bytes"},
      {"ld.v2.u32 {%r1, %r2}, [%in+4];", "its address is not a multiple of 8"},
      {"ld.u32 %r1, [0];", "the address 0x0 lies in no buffer"},
      {".shared .b32 s; ld.shared.u32 %r1, [s+4];", "of shared memory, which has 4 bytes"},
      {".local .b32 x; st.local.u32 [x+4], 1;", "of local memory, which has 4 bytes"},
      {".const .b32 c; st.u32 [c], 1;", "it writes to the constant 'c'"},
      {"trap;", "the kernel stops itself"},
      {"call __assertfail, ();", "an assertion of the kernel failed"},
      {"call malloc, ();", "the PTX has no code for 'malloc'"},
      {"shr.u32 %r1, %t, 5; bar.sync %r1;", "it waits for threads that never come"},
      {"L: bra L;", "the block has not ended after 100000 warp instructions"},
      {"L: bar.sync 0; bra L;", "the block has not ended after 100000 warp instructions"},
      {"mad.wide.u32 %in, %t, 256, %in; L: st.u32 [%in], 1; add.s64 %in, %in, 16384; bra L;",
       "its memory budget of 64.0 MiB"},
  };
  for (const auto& [body, end] : cases) {
    const std::string message = fault_of(body);
    EXPECT_TRUE(message.ends_with(end)) << message;
  }
}

TEST(PtxUnknownValues, AreFollowedToTheAddressesAndBranchesThatTheyDecide) {
  const std::string use = "mad.wide.u32 %d1, %r2, 4, %out; ld.u32 %r3, [%d1];";
  const Strings address = {"ld.u32: global address from the contents of 'in'"};
  EXPECT_EQ(guesses_of("add.u32 %r2, %r1, 1;" + use), address);
  EXPECT_EQ(guesses_of(".shared .b32 s; st.shared.u32 [s], %r1; ld.shared.u32 %r2, [s];" + use),
            address);
  EXPECT_EQ(guesses_of("st.u32 [%out], 0; st.u8 [%out+3], %r1; ld.u32 %r2, [%out];" + use),
            address);
  EXPECT_EQ(guesses_of("red.add.u32 [%out], %r1; ld.u32 %r2, [%out];" + use), address);
  EXPECT_EQ(guesses_of("shfl.sync.idx.b32 %r2, %r1, 0, 31, -1;" + use), address);
  EXPECT_EQ(guesses_of("setp.ne.u32 %p1, %r1, 0; @%p1 mov.u32 %r2, 1;" + use), address);
  EXPECT_EQ(guesses_of("setp.ne.u32 %p1, %r1, 0; vote.sync.ballot.b32 %r2, %p1, -1;" + use),
            address);
  EXPECT_EQ(guesses_of("setp.ne.u32 %p1, %r1, 0; bar.red.popc.u32 %r2, 0, %p1;" + use), address);
  EXPECT_EQ(guesses_of("setp.ne.u32 %p1, %r1, 0; @%p1 ret;"),
            Strings{"ret: branch from the contents of 'in'"});
  EXPECT_EQ(guesses_of(".shared .b32 s; mov.u32 %r2, s; st.shared.u32 [%r1], 0;"),
            Strings{"st.shared.u32: other address from the contents of 'in'"});
  EXPECT_EQ(guesses_of(".shared .b32 s; ld.shared.u32 %r2, [s];" + use),
            Strings{"ld.u32: global address from a value that was never written"});
}

TEST(PtxUnknownValues, DoNotSpreadToWhatIsKnown) {
  const std::string use = "mad.wide.u32 %d1, %r2, 4, %out; ld.u32 %r3, [%d1];";
  EXPECT_EQ(guesses_of("mov.u32 %r2, %r1; mov.u32 %r2, 0;" + use), Strings{});
  EXPECT_EQ(guesses_of("st.u32 [%in+4], 1; ld.v2.u32 {%r1, %r2}, [%in];" + use), Strings{});
  EXPECT_EQ(guesses_of("setp.lt.u32 %p1, %t, 99; selp.b32 %r2, 0, %r1, %p1;" + use), Strings{});
  EXPECT_EQ(
      guesses_of("setp.lt.u32 %p1, %t, 8; mov.u32 %r2, %r1; @%p1 mov.u32 %r2, 0; @!%p1 ret;" + use),
      Strings{});
}

TEST(Atomics, AVectorUpdatesEachElementAndReturnsTheOldOnes) {
  const std::string start = "mov.b32 %r1, 0f3F800000; mov.b32 %r2, 0f40000000; ";
  const std::string cells = ".shared .align 16 .b32 s[4];";
  const std::string clear = "st.shared.v4.b32 [s], {0, 0, 0, 0}; ";
  expect_results(
      clear + start +
          "atom.shared.add.v2.f32 {%r2, %r3}, [s], {%r1, %r2}; cvt.rzi.u32.f32 %r0, %r3;",
      32, [](unsigned t) { return 2 * t; }, cells);
  expect_results(
      clear + start +
          "red.shared.add.v4.f32 [s], {%r1, %r1, %r1, %r2}; ld.shared.f32 %r3, [s+12]; "
          "cvt.rzi.u32.f32 %r0, %r3;",
      32, [](unsigned) { return 64; }, cells);
  EXPECT_NE(
      fault_of(start + "red.shared.add.v2.f32 [s+4], {%r1, %r2};", cells).find("multiple of 8"),
      std::string::npos);
}

// Element e of the matrices holds e, and lane l gives row l.
TEST(Matrices, ALaneHoldsTwoNeighboursOfARowOrOfAColumn) {
  const std::string cells = ".shared .align 16 .b16 s[256];";
  std::string fill = "mov.u32 %r7, s; mad.lo.u32 %r7, %t, 16, %r7; ";
  for (int i = 0; i < 8; ++i) {
    fill += "mad.lo.u32 %r1, %t, 8, " + std::to_string(i) + "; st.shared.u16 [%r7+" +
            std::to_string(2 * i) + "], %r1; ";
  }
  const auto pair = [](unsigned low, unsigned step) { return low | (low + step) << 16; };
  const auto transposed = [&](unsigned t) { return pair(64 + 16 * (t % 4) + t / 4, 8); };
  expect_results(
      fill + "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r1, %r2, %r3, %r0}, [%r7];", 32,
      [&](unsigned t) { return pair(192 + 2 * t, 1); }, cells);
  expect_results(fill + "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%r1, %r0}, [%r7];", 32,
                 transposed, cells);
  expect_results(fill +
                     "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r1, %r2}, [%r7]; "
                     "stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%r7], {%r2}; "
                     "mad.lo.u32 %r7, %t, -12, %r7; ld.shared.u32 %r0, [%r7];",
                 32, transposed, cells);
}

}  // namespace
}  // namespace spatter::ptx
