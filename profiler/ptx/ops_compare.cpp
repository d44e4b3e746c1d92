// Comparisons and selections.

#include <cmath>

#include "profiler/ptx/decoder.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {
namespace {

// A comparison is the set of outcomes that it accepts, kept in `mode`.
constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;
constexpr unsigned kUnordered = 8;

constexpr std::pair<std::string_view, unsigned> kComparisons[] = {
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"lt", kLess},
    {"le", kLess | kEqual},
    {"gt", kGreater},
    {"ge", kGreater | kEqual},
    {"lo", kLess},
    {"ls", kLess | kEqual},
    {"hi", kGreater},
    {"hs", kGreater | kEqual},
    {"equ", kEqual | kUnordered},
    {"neu", kLess | kGreater | kUnordered},
    {"ltu", kLess | kUnordered},
    {"leu", kLess | kEqual | kUnordered},
    {"gtu", kGreater | kUnordered},
    {"geu", kGreater | kEqual | kUnordered},
    {"num", kLess | kEqual | kGreater},
    {"nan", kUnordered},
};

unsigned integer_outcome(const Integer& t, std::uint64_t a, std::uint64_t b) {
  return 1U << ((t.rank(a) >= t.rank(b)) + (t.rank(a) > t.rank(b)));
}

double real_source(const Instruction& in, std::uint64_t bits) {
  return decode_real(in.flush ? flush_subnormal(bits, in.source_type) : bits, in.source_type);
}

bool holds(const Instruction& in, std::uint64_t a, std::uint64_t b) {
  if (!in.source_type.is_real())
    return (in.mode & integer_outcome(Integer(in.source_type), a, b)) != 0;
  const double x = real_source(in, a);
  const double y = real_source(in, b);
  return (in.mode & (x < y ? kLess : x == y ? kEqual : x > y ? kGreater : kUnordered)) != 0;
}

void compare_integers(const Instruction& in, Warp& warp, Mask lanes) {
  const Integer t(in.source_type);
  const Register& a = warp.source(in, 0);
  const Register& b = warp.source(in, 1);
  assign(warp.target(in), lanes,
         [&](unsigned i) { return (in.mode & integer_outcome(t, a[i], b[i])) != 0; });
}

// `offset` is the truth table that joins the outcome with the third source.
void compare_and_join(const Instruction& in, Warp& warp, Mask lanes) {
  const std::uint64_t truth = in.type.is_real() ? encode_real(1, in.type) : 0xffffffff;
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t a = warp.source(in, 0)[lane];
    const std::uint64_t b = warp.source(in, 1)[lane];
    const std::uint64_t c = warp.source(in, 2)[lane] & 1;
    const auto joined = [&](bool outcome) {
      return (in.offset >> (2 * outcome + c) & 1) != 0 ? truth : 0;
    };
    const bool first = holds(in, a, b);
    const bool second = in.source_type.packed ? holds(in, a >> 16, b >> 16) : !first;
    if (in.source_type.packed && in.type != kPredicate) {
      warp.target(in).values[lane] = (joined(first) & 0xffff) | joined(second) << 16;
    } else {
      warp.target(in, 0).values[lane] = joined(first);
      warp.target(in, 1).values[lane] = joined(second);
    }
  });
}

void decode_set(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  for (const auto& [name, outcomes] : kComparisons) {
    if (in.mode == 0 && decoder.take(name)) in.mode = outcomes;
  }
  if (in.mode == 0) decoder.refuse("it names no comparison");
  constexpr std::uint64_t kTruthTables[] = {0b1000, 0b1110, 0b0110, 0b1100};
  const auto join = decoder.take_one_of({"and", "or", "xor"});
  in.offset = kTruthTables[join.value_or(3)];
  in.flush = decoder.take("ftz");
  in.type = decoder.opcode() == "set" ? decoder.take_type() : kPredicate;
  in.source_type = decoder.take_type();
  decoder.take_operands(join ? 3 : 2, in.source_type);
  if (join) in.sources[2] = decoder.source(decoder.operand(3), kPredicate);
  const bool plain =
      !join && in.target_count == 1 && in.type == kPredicate && !in.source_type.is_real();
  in.run = plain ? compare_integers : compare_and_join;
}

// Only the source that is chosen can make the result unknown.
void select(const Instruction& in, Warp& warp, Mask lanes) {
  const Register& a = warp.source(in, 0);
  const Register& b = warp.source(in, 1);
  const Register& choice = warp.source(in, 2);
  Doubt doubt = choice.doubt;
  if ((a.doubt.lanes | b.doubt.lanes) != 0) {
    doubt.add(a.doubt, lanes & choice.truth());
    doubt.add(b.doubt, lanes & ~choice.truth());
  }
  assign(warp.target(in), lanes, [&](unsigned i) { return (choice[i] & 1) != 0 ? a[i] : b[i]; });
  warp.target(in).doubt.replace(doubt, lanes);
}

void select_by_sign(const Instruction& in, Warp& warp, Mask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const bool first = holds(in, warp.source(in, 2)[lane], 0);
    warp.target(in).values[lane] = warp.source(in, first ? 0 : 1)[lane];
  });
}

void test_class(const Instruction& in, Warp& warp, Mask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const double x = decode_real(warp.source(in, 0)[lane], in.type);
    const int kind = in.type == kF32 ? std::fpclassify(static_cast<float>(x)) : std::fpclassify(x);
    // PTX counts zero as normal.
    const bool answers[] = {std::isfinite(x),
                            kind == FP_INFINITE,
                            kind != FP_NAN,
                            kind == FP_NAN,
                            kind == FP_NORMAL || kind == FP_ZERO,
                            kind == FP_SUBNORMAL};
    warp.target(in).values[lane] = answers[in.mode];
  });
}

}  // namespace

Instruction equality_step(Instruction step, Type type, Slot target, Slot a, Slot b) {
  step = add_step(step, target, a, b);
  step.run = compare_integers;
  step.flow = Instruction::Flow::kNone;
  step.source_type = type;
  step.mode = kEqual;
  return step;
}

bool decode_comparison(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  const std::string_view opcode = decoder.opcode();
  if (opcode == "setp" || opcode == "set") {
    decode_set(decoder);
  } else if (opcode == "selp") {
    decoder.take_operands(3, decoder.take_type());
    in.sources[2] = decoder.source(decoder.operand(3), kPredicate);
    in.kind = Instruction::Kind::kEffect;
    in.flow = Instruction::Flow::kSelect;
    in.run = select;
  } else if (opcode == "slct") {
    in.flush = decoder.take("ftz");
    decoder.take_operands(3, decoder.take_type());
    in.source_type = decoder.take_type();
    in.sources[2] = decoder.source(decoder.operand(3), in.source_type);
    in.mode = kGreater | kEqual;
    in.run = select_by_sign;
  } else if (opcode == "testp") {
    in.mode = decoder.take_required(
        {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    in.type = decoder.take_type();
    decoder.take_operands(1, in.type);
    in.run = test_class;
  } else {
    return false;
  }
  return true;
}

}  // namespace spatter::ptx
