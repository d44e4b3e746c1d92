#include <gtest/gtest.h>

#include <random>

#include "profiler/counts/places.hpp"
#include "profiler/ptx/fields.hpp"
#include "tests/profiler/ptx_runner.hpp"
#include "text/input_error.hpp"

namespace spatter::ptx {
namespace {

std::string refusal_of(const std::string& text) {
  return message_of<InputError>([&] {
    for (const Module& module : parse(text, "f.ptx")) {
      for (const Function* kernel : module.kernels()) compile(module, *kernel);
    }
  });
}

std::string repeated(const std::string& piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

TEST(PtxParser, ReadsTheSpellingsOfOtherCompilers) {
  Runner runner("\xef\xbb\xbf// A comment\r\n" + kHeader + R"(
    .file 1 "a.py", 17, 4
    .extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
    .entry k(.param .u64 .ptr.global.align 1 out, .param .u64 .ptr .align 16 in) .maxntid 64, 1, 1 {
      .reg.b64 p; .reg .b32 a, b;  /* no
      percent signs */
      .loc 1 7 0
      ld.param.b64 p, [ out + 0 ];
      add.s64 p, p, (1 << 2) + 2 * 4;
      mov.b32 a, 0x10U; mov.b32 b, 010;
      { .reg .b32 a; mov.b32 a, 99; bra L; mov.b32 b, a; L: }
      { L: .pragma "nounroll"; }
      st.global.v2.b32 [p+-12], { a, b };
    }
    .section .debug_info { .b32 12 .b8 2,0 $L__x: .b64 $L__a-$L__b .b32 .debug_abbrev })");
  EXPECT_EQ(runner.outputs(1)[0], 0x0000000800000010U);
}

TEST(PtxParser, SplitsCuobjdumpTextIntoModules) {
  const std::string banner =
      "\nFatbin ptx code:\n================\narch = sm_80\ncode version = [8,0]\nptxasOptions = "
      "-O3 #\n\n";
  const auto modules = parse("member lib.a:x.o:\n" + banner + kernel_with("") + banner + kHeader +
                                 ".entry other() { ret; }\nFatbin elf code:\n====\n",
                             "f");
  ASSERT_EQ(modules.size(), 2U);
  EXPECT_EQ(modules[1].kernels().at(0)->name, "other");
  EXPECT_EQ(modules[1].kernels().at(0)->line, 25U);
}

TEST(PtxParser, PutsInlinedCodeDownToTheUsersLine) {
  const auto places_in = [](const std::string& locations) {
    const auto modules = parse(kHeader + ".entry k() {" + locations + R"( ret; }
      .file 1 "app.cu" .file 2 "mine.h" .file 3 "/opt/cuda/include/cccl/cub/block.cuh")",
                               "f");
    const Program program = compile(modules[0], *modules[0].kernels()[0]);
    const profiler::Place place = profiler::place_of(program, program.code[0], {"main.cu", 9});
    return text_of(place.source) + " " + text_of(place.library);
  };
  EXPECT_EQ(places_in(".loc 1 20 3 .loc 1 5 1, function_name $L__a, inlined_at 1 20 3 "
                      ".loc 2 134 9, function_name $L__b+4, inlined_at 1 5 1"),
            "app.cu:5 -");
  EXPECT_EQ(places_in(".loc 3 7 1, inlined_at 1 20 3"), "app.cu:20 block.cuh:7");
  EXPECT_EQ(places_in(".loc 1 20 3, inlined_at 3 7 1"), "app.cu:20 -");
  EXPECT_EQ(places_in(".loc 3 7 1"), "main.cu:9 block.cuh:7");
}

TEST(PtxParser, ErrorsNameTheFileTheLineAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "f.ptx: holds no PTX"},
      {"int main() {}", "f.ptx:1: expected '.version', with which PTX starts, but found 'int'"},
      {"\xff\xfe.", "f.ptx:1: the text is in UTF-16"},
      {kHeader + "\r\n\r#", "f.ptx:6: the character '#' has no place"},
      {kHeader + ".entry " + repeated("k", 20000), "f.ptx:4: a name, number or string is longer"},
      {kHeader + "\n/* open", "f.ptx:5: a comment is never closed"},
      {kHeader + ".entry k() { ret;", "f.ptx:4: expected an instruction or '}', but found the end"},
      {kHeader + ".global .u32 x[2] = {1, 2, 3};", "f.ptx:4: 'x' has more initial values"},
      {kHeader + ".global .u64 x[4294967296][4294967296];", "f.ptx:4: 'x' is larger than 512 GiB"},
      {kHeader + ".entry k() {}\n.entry k() {}", "f.ptx:5: 'k' is defined twice"},
      {".version 1.4\n.entry k() {}", "f.ptx:2: only PTX with '.address_size 64'"},
      {kernel_with("mov.b32 %r1, 1 \x01;"), "f.ptx:5: the character '\\x01' has no place"},
      {kernel_with("mov.b64 %d1, 18446744073709551616;"),
       "f.ptx:5: '18446744073709551616' is no number"},
      {kernel_with("mov.b32 %r1, 1 / 0;"), "f.ptx:5: a constant is divided by zero"},
      {kernel_with("L: L:"), "f.ptx:5: the label 'L' is defined twice"},
      {kernel_with(".shared .b8 s[2000000]; mov.b32 %r1, s;"), "f.ptx:5: 's' does not fit"},
      {kernel_with(repeated("{", 100000)), "f.ptx:5: braces are nested more than 64 deep"},
      {kernel_with("mov.b32 %r1, " + repeated("-(", 100000)), "f.ptx:5: an operand is nested more"},
  };
  for (const auto& [text, start] : cases)
    EXPECT_EQ(refusal_of(text).substr(0, start.size()), start);
}

TEST(PtxCompiler, RefusesWhatItCannotRunByNameAndLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"tex.1d.v4.f32.s32 {%r1,%r2,%r3,%r4}, [%d1, {%r1}];",
       "'tex.1d.v4.f32.s32' is not supported"},
      {"add.novel.s32 %r1, %r1, 1;", "the modifier 'novel' is unknown"},
      {"add.s32 %r1, %r1;", "too few operands"},
      {"add.s32 %r8, %r1, 1;", "'%r8' is neither declared"},
      {"mov.u32 %tid.x, 1;", "no register that can be written"},
      {"ld.global.v4.u32 {%r1, %r2}, [%in];", "its vector has the wrong length"},
      {"bra nowhere;", "there is no label 'nowhere'"},
      {"call %d1, (), prototype;", "it calls through a pointer"},
  };
  for (const auto& [body, cause] : cases) {
    const std::string message = refusal_of(kernel_with(body));
    EXPECT_TRUE(message.starts_with("f.ptx:5: the instruction '")) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
  EXPECT_TRUE(
      refusal_of(kernel_with("call f;", ".func f() { call f; }")).ends_with("'f' is recursive"));
}

TEST(PtxCompiler, LimitsTheNestingOfLoopsAndCalls) {
  std::string loops;
  std::string ends;
  std::string functions;
  for (int i = 0; i < 200; ++i) {
    const std::string n = std::to_string(i);
    loops.append("L").append(n).append(": add.s32 %r1, %r1, 1;");
    ends.insert(0, std::string("@%p1 bra L").append(n).append(";"));
    functions.append(".func f")
        .append(n)
        .append("() { call f")
        .append(std::to_string(i + 1))
        .append("; }");
  }
  EXPECT_EQ(refusal_of(kernel_with(loops + ends)), "f.ptx:4: loops nest more than 128 deep");
  EXPECT_TRUE(refusal_of(kernel_with("call f0;", functions)).ends_with("calls nest over 128 deep"));
}

TEST(PtxCompiler, RegistersThatAreNeverUsedCostNothing) {
  const auto modules =
      parse(kernel_with(".reg .b32 %x<4000000000>; mov.b32 %x3999999999, 1;"), "f");
  EXPECT_LT(compile(modules[0], *modules[0].kernels()[0]).slot_count, 20U);
}

TEST(PtxCompiler, DamagedTextIsRunOrRefusedButNeverCrashes) {
  const std::string whole = kernel_with(
      ".shared .b32 s[32]; L: ld.global.v2.u32 {%r1, %r2}, [%in+8]; st.shared.u32 [s+4], %r1; "
      "bar.sync 0; "
      "shfl.sync.up.b32 %r3|%p1, %r2, 1, 0, -1; add.s32 %r4, %r4, 1; setp.lt.s32 %p2, %r4, 3; @%p2 "
      "bra L;");
  std::mt19937 random(4);
  int ran = 0;
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = whole;
    text[whole.size() - 1 - random() % 220] = whole[random() % whole.size()];
    try {
      Runner runner(text);
      runner.launch.step_budget = 1000;
      runner.outputs(32);
      ++ran;
    } catch (const InputError&) {
      ++refused;
    } catch (const Fault&) {
      ++refused;
    }
  }
  EXPECT_GT(ran, 50);
  EXPECT_GT(refused, 50);
}

TEST(PtxFields, TellPointersFromNumbersByTheirUse) {
  const auto modules = parse(kHeader + R"(
    .entry k(.param .u64 count, .param .u64 second, .param .align 8 .b8 s[24]) {
      .reg .b64 %d<9>; .reg .b32 %r; .local .align 8 .b8 stack[8];
      ld.param.u64 %d0, [count]; ld.param.u64 %d1, [second];
      shl.b64 %d2, %d0, 2; add.s64 %d3, %d2, %d1; ld.u32 %r, [%d3];
      ld.param.v2.u64 {%d4, %d5}, [s]; ld.param.u32 %r, [s+16];
      st.local.u64 [stack], %d5; ld.local.u64 %d6, [stack];
      cvta.to.global.u64 %d7, %d6; add.s64 %d8, %d4, %d7; st.global.u32 [%d8], %r;
    })",
                             "f");
  std::string found;
  for (const auto& fields : parameter_fields(compile(modules[0], *modules[0].kernels()[0]))) {
    for (const Field& field : fields) {
      found.append(std::to_string(field.offset))
          .append(":")
          .append(field.is_pointer ? "pointer" : name_of(field.type))
          .append(" ");
    }
    found += "| ";
  }
  EXPECT_EQ(found, "0:u64 | 0:pointer | 0:u64 8:pointer 16:u32 | ");
}

}  // namespace
}  // namespace spatter::ptx
