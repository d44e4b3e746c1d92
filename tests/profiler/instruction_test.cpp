// Corner cases of single instructions. The values follow from the PTX manual's definitions.

#include <gtest/gtest.h>

#include "tests/profiler/ptx_runner.hpp"

namespace spatter::ptx {
namespace {

struct Case {
  const char* code;  // Leaves its result in %r0, or in %d0 if it names that.
  std::uint64_t result;
};

void check(std::initializer_list<Case> cases) {
  for (const auto& [code, result] : cases) {
    const std::string body = code;
    const bool wide = body.find("%d0") != std::string::npos;
    Runner runner(kernel_with(body + (wide ? "; st.b64 [%out], %d0;" : "; st.b32 [%out], %r0;")));
    // A whole warp and a part of one take different paths.
    EXPECT_EQ(runner.outputs(33), std::vector<std::uint64_t>(33, result)) << code;
  }
}

TEST(PtxInstructions, IntegerArithmetic) {
  check({
      {"add.sat.s32 %r0, 0x7fffffff, 5", 0x7fffffff},
      {"sub.sat.s32 %r0, -2147483647, 5", 0x80000000},
      {"mad.lo.s32 %r0, 70000, 70000, 1", 605032705},
      {"mul.hi.s32 %r0, -2, 3", 0xffffffff},
      {"mul.hi.u32 %r0, -2, 3", 2},
      {"mul.hi.s64 %d0, -2, -3", 0},
      {"mad.hi.u64 %d0, -2, 3, 5", 7},
      {"mul.wide.s32 %d0, -2, 3", 0xfffffffffffffffa},
      {"mad.wide.u32 %d0, -1, 2, 0x100000000", 0x2fffffffe},
      {"mul24.lo.s32 %r0, 0xffffff, 2", 0xfffffffe},
      {"mad24.hi.u32 %r0, 0xffffff, 0x10000, 1", 0x1000000},
      {"sad.s32 %r0, -3, 4, 10", 17},
      {"div.s32 %r0, -7, 2", 0xfffffffd},
      {"rem.s32 %r0, -7, 2", 0xffffffff},
      {"div.s64 %d0, 0x8000000000000000, -1", 0x8000000000000000},
      {"div.u32 %r0, 7, 0", 0xffffffff},
      {"min.s32 %r0, -1, 1", 0xffffffff},
      {"min.u32 %r0, -1, 1", 1},
      {"abs.s32 %r0, -5", 5},
      {"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 2, 3", 6},
      {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 3", 1},
      {"sub.cc.u32 %r1, 1, 1; subc.u32 %r0, 5, 3", 2},
      {"mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, 2, 4", 6},
      {"dp4a.s32.u32 %r0, 0x01ff0203, 0x01020304, 100", 117},
      {"dp2a.hi.s32.s32 %r0, 0xffff0002, 0x03040000, 0", 5},
      // What overflowed 32 bits must not show when the value is widened.
      {"add.u32 %r1, -1, 2; cvt.u64.u32 %d0, %r1", 1},
  });
}

TEST(PtxInstructions, Bits) {
  check({
      {"shl.b32 %r0, 1, 32", 0},
      {"shr.s32 %r0, -8, 100", 0xffffffff},
      {"shr.u32 %r0, -8, 1", 0x7ffffffc},
      {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3},
      {"shf.r.clamp.b32 %r0, 5, 7, 40", 7},
      {"popc.b32 %r0, -1", 32},
      {"clz.b64 %r0, 1", 63},
      {"bfind.s32 %r0, -1", 0xffffffff},
      {"bfind.shiftamt.u32 %r0, 4", 29},
      {"brev.b32 %r0, 6", 0x60000000},
      {"bfe.s32 %r0, 0xf0, 4, 4", 0xffffffff},
      {"bfe.u32 %r0, -1, 28, 8", 15},
      {"bfi.b32 %r0, 0xff, 0x1001, 4, 4", 0x10f1},
      {"bmsk.clamp.b32 %r0, 4, 3", 0x70},
      {"prmt.b32 %r0, 0x03020180, 0x07060504, 0x8471", 0xff040701},
      {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x96", 0x96},
      {"cnot.b32 %r0, 0", 1},
      {"mov.b64 %d0, {-1, 2}", 0x2ffffffff},
      {"mov.b64 {_, %r0}, 0x500000006", 5},
  });
}

TEST(PtxInstructions, Reals) {
  check({
      {"add.f32 %r0, 1.5, 0f3F000000", 0x40000000},
      {"add.rp.f32 %r0, 1.0, 1e-30", 0x3f800001},
      {"sub.rz.f64 %d0, 1.0, 1e-30", 0x3fefffffffffffff},
      {"fma.rn.f32 %r0, 0f3F800001, 0f3F7FFFFE, -1.0", 0xa8800000},
      {"fma.rm.f32 %r0, 1.0, 1.0, -1e-30", 0x3f7fffff},
      {"add.ftz.f32 %r0, 0f00000001, 0f00000001", 0},
      {"mul.sat.f32 %r0, 3.0, 2.0", 0x3f800000},
      {"min.f32 %r0, 0f7FC00000, 2.0", 0x40000000},
      {"max.f32 %r0, -0.0, 0.0", 0},
      {"copysign.f32 %r0, -1.0, 2.0", 0xc0000000},
      {"rsqrt.approx.f32 %r0, 4.0", 0x3f000000},
      {"ex2.approx.ftz.f32 %r0, 3.0", 0x41000000},
      {"add.f16x2 %r0, 0x3c004000, 0x3c004000", 0x40004400},
      {"fma.rn.bf16x2 %r0, 0x40004000, 0x40004000, 0x3f800000", 0x40a04080},
  });
}

TEST(PtxInstructions, Conversions) {
  check({
      {"cvt.s64.s8 %d0, 0x180", 0xffffffffffffff80},
      {"cvt.sat.u8.s32 %r0, -5", 0},
      {"cvt.sat.s8.s32 %r0, -500", 0xffffff80},
      {"cvt.rni.s32.f32 %r0, 2.5", 2},
      {"cvt.rmi.s32.f32 %r0, -2.5", 0xfffffffd},
      {"cvt.rzi.s32.f32 %r0, 1e20", 0x7fffffff},
      {"cvt.rzi.u32.f32 %r0, -1.5", 0},
      {"cvt.rzi.s32.f32 %r0, 0f7FC00000", 0},
      {"cvt.rpi.f32.f32 %r0, 1.25", 0x40000000},
      {"cvt.rz.f32.u32 %r0, -1", 0x4f7fffff},
      {"cvt.rn.f32.s32 %r0, -1", 0xbf800000},
      {"cvt.rn.f16x2.f32 %r0, 65520.0, 6e-8", 0x7c000001},
      {"cvt.rz.f16x2.f32 %r0, 1e9, -1.0", 0x7bffbc00},
      {"cvt.rn.relu.bf16x2.f32 %r0, 1.0, -1.0", 0x3f800000},
      {"cvt.f32.f16 %r0, 0x0001", 0x33800000},
  });
}

TEST(PtxInstructions, Comparisons) {
  check({
      {"setp.lt.s32 %p1, -1, 0; selp.b32 %r0, 1, 2, %p1", 1},
      {"setp.lo.u32 %p1, -1, 0; selp.b32 %r0, 1, 2, %p1", 2},
      {"setp.ne.f32 %p1, 0f7FC00000, 1.0; selp.b32 %r0, 1, 2, %p1", 2},
      {"setp.geu.f32 %p1, 0f7FC00000, 1.0; selp.b32 %r0, 1, 2, %p1", 1},
      {"mov.pred %p3, 0; setp.eq.and.s32 %p1|%p2, 1, 2, !%p3; selp.b32 %r0, 1, 2, %p2", 1},
      {"set.gt.f32.s32 %r0, 2, 1", 0x3f800000},
      {"set.eq.u32.f64 %r0, 1.0, 1.0", 0xffffffff},
      {"slct.b32.f32 %r0, 1, 2, -0.5", 2},
      {"testp.subnormal.f32 %p1, 0f00000001; selp.b32 %r0, 1, 2, %p1", 1},
  });
}

TEST(PtxInstructions, PrivateMemory) {
  check({
      {".local .b32 x; st.local.u32 [x], 0x80; ld.local.s8 %r0, [x]", 0xffffff80},
      {".local .b32 x; cvta.local.u64 %d1, x; st.u32 [%d1], %t; ld.local.u32 %r1, [x]; "
       "sub.s32 %r0, %r1, %t",
       0},
      {".local .b32 x; cvta.local.u64 %d1, x; isspacep.local %p1, %d1; isspacep.global %p2, %d1; "
       "selp.b32 %r0, 1, 2, %p1; @%p2 mov.b32 %r0, 3",
       1},
      {"st.u32 [%out], 5; atom.inc.u32 %r1, [%out], 5; ld.u32 %r0, [%out]", 0},
      {"atom.dec.u32 %r1, [%out], 9; ld.u32 %r0, [%out]", 9},
      {"atom.cas.b32 %r1, [%out], 1, 7; atom.cas.b32 %r1, [%out], 0, 8; ld.u32 %r0, [%out]", 8},
      {"red.global.min.s32 [%out], -4; atom.exch.b32 %r0, [%out], 1", 0xfffffffc},
      {"red.add.f64 [%out], 1.5; red.add.f64 [%out], 0.5; ld.f64 %d0, [%out]", 0x4000000000000000},
  });
}

}  // namespace
}  // namespace spatter::ptx
