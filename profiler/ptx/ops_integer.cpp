// Integer arithmetic, logic and bit fields. Each operation is written once, on 64 bits.

#include <algorithm>

#include "profiler/ptx/decoder.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {
namespace {

using U = std::uint64_t;
using S = std::int64_t;
using T = const Integer&;
__extension__ using Wide = unsigned __int128;

constexpr Integer s32() { return Integer({Type::Kind::kSigned, 4}); }
constexpr U low32(U value) { return value & 0xffffffff; }
constexpr U ones(U count) { return count >= 64 ? ~U{0} : (U{1} << count) - 1; }

U high_product(T t, U a, U b) {
  if (t.bits < 64) return t(a) * t(b) >> t.bits;
  const auto high = static_cast<U>(Wide{a} * b >> 64);
  return high - (t.is_negative(a) ? b : 0) - (t.is_negative(b) ? a : 0);
}

U product24(T t, U a, U b) {
  const Integer narrow({t.sign != 0 ? Type::Kind::kSigned : Type::Kind::kUnsigned, 3});
  return narrow(a) * narrow(b);
}

// PTX leaves the result of a division by zero to the machine; GPUs give all ones.
U quotient(T t, U a, U b) {
  if (t(b) == 0) return ~U{0};
  if (t.sign == 0) return t(a) / t(b);
  return t(b) == ~U{0} ? -a : static_cast<S>(t(a)) / static_cast<S>(t(b));
}

U clamp32(U value) { return std::clamp<S>(static_cast<S>(value), INT32_MIN, INT32_MAX); }

U shift_right(T t, U a, U count) {
  const U fill = t.is_negative(a) ? ~U{0} : 0;
  return low32(count) >= 64 ? fill : ((t(a) ^ fill) >> low32(count)) ^ fill;
}

U highest_bit(T t, U a) { return std::bit_width((t.is_negative(a) ? ~a : a) & t.mask) - U{1}; }

U reverse_bits(T t, U a) {
  U result = 0;
  for (unsigned bit = 0; bit < t.bits; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

U extract_field(T t, U a, U position, U length) {
  position &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;
  const U field = shift_right(t, a, position) & ones(length);
  const bool negative = t.sign != 0 && (shift_right(t, a, position + length - 1) & 1) != 0;
  return negative ? field | ~ones(length) : field;
}

U insert_field(U field, U into, U position, U length) {
  position &= 0xff;
  if (position >= 64) return into;
  const U mask = ones(length & 0xff) << position;
  return (into & ~mask) | (field << position & mask);
}

U look_up_bits(U a, U b, U c, U table) {
  U result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

U join(U low, U high) { return high << 32 | low32(low); }

U permute_bytes(U a, U b, U selectors) {
  U result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const U selector = selectors >> 4 * i;
    U byte = join(a, b) >> 8 * (selector & 7) & 0xff;
    if ((selector & 8) != 0) byte = (byte & 0x80) != 0 ? 0xff : 0;
    result |= byte << 8 * i;
  }
  return result;
}

template <class Formula>
void run_formula(const Instruction& in, Warp& warp, Mask lanes) {
  const Integer t(in.type);
  const Register& a = warp.source(in, 0);
  const Register& b = warp.source(in, 1);
  const Register& c = warp.source(in, 2);
  const Register& d = warp.source(in, 3);
  assign(warp.target(in), lanes,
         [&](unsigned i) -> U { return Formula()(t, a[i], b[i], c[i], d[i]); });
}

struct Operation {
  std::string_view opcode;
  std::array<std::string_view, 2> modifiers;
  unsigned sources;
  Handler run;
};

template <class Formula>
constexpr Handler formula(Formula /*formula*/) {
  return run_formula<Formula>;
}

// The operands of a formula are a, b, c and d, and t is their type.
#define FORMULA(expression)                                                         \
  formula([]([[maybe_unused]] T t, U a, [[maybe_unused]] U b, [[maybe_unused]] U c, \
             [[maybe_unused]] U d) -> U { return expression; })

constexpr Handler kAdd = FORMULA(a + b);
constexpr Handler kMultiplyLow = FORMULA(a * b);
constexpr Handler kMultiplyHigh = FORMULA(high_product(t, a, b));

// The first row whose modifiers are all there is taken.
constexpr Operation kOperations[] = {
    {"add", {"sat"}, 2, FORMULA(clamp32(s32()(a) + s32()(b)))},
    {"add", {}, 2, kAdd},
    {"sub", {"sat"}, 2, FORMULA(clamp32(s32()(a) - s32()(b)))},
    {"sub", {}, 2, FORMULA(a - b)},
    {"mul", {"lo"}, 2, kMultiplyLow},
    {"mul", {"hi"}, 2, kMultiplyHigh},
    {"mul", {"wide"}, 2, FORMULA(t(a) * t(b))},
    {"mad", {"lo"}, 3, FORMULA(a* b + c)},
    {"mad", {"hi"}, 3, FORMULA(high_product(t, a, b) + c)},
    {"mad", {"wide"}, 3, FORMULA(t(a) * t(b) + c)},
    {"mul24", {"lo"}, 2, FORMULA(product24(t, a, b))},
    {"mul24", {"hi"}, 2, FORMULA(product24(t, a, b) >> 16)},
    {"mad24", {"lo"}, 3, FORMULA(product24(t, a, b) + c)},
    {"mad24", {"hi"}, 3, FORMULA((product24(t, a, b) >> 16) + c)},
    {"sad", {}, 3, FORMULA(c + (t.rank(a) < t.rank(b) ? b - a : a - b))},
    {"div", {}, 2, FORMULA(quotient(t, a, b))},
    {"rem", {}, 2, FORMULA(t(b) == 0 ? ~U{0} : a - quotient(t, a, b) * b)},
    {"abs", {}, 1, FORMULA(t.is_negative(a) ? -a : a)},
    {"neg", {}, 1, FORMULA(-a)},
    {"min", {}, 2, FORMULA(t.rank(a) < t.rank(b) ? a : b)},
    {"max", {}, 2, FORMULA(t.rank(a) > t.rank(b) ? a : b)},
    {"and", {}, 2, FORMULA(a& b)},
    {"or", {}, 2, FORMULA(a | b)},
    {"xor", {}, 2, FORMULA(a ^ b)},
    {"not", {}, 1, FORMULA(~a)},
    {"cnot", {}, 1, FORMULA(t(a) == 0)},
    {"lop3", {}, 4, FORMULA(look_up_bits(a, b, c, d))},
    {"shl", {}, 2, FORMULA(low32(b) >= 64 ? 0 : a << low32(b))},
    {"shr", {}, 2, FORMULA(shift_right(t, a, b))},
    {"shf", {"l", "wrap"}, 3, FORMULA(join(a, b) << (c & 31) >> 32)},
    {"shf", {"l", "clamp"}, 3, FORMULA(join(a, b) << std::min<U>(low32(c), 32) >> 32)},
    {"shf", {"r", "wrap"}, 3, FORMULA(join(a, b) >> (c & 31))},
    {"shf", {"r", "clamp"}, 3, FORMULA(join(a, b) >> std::min<U>(low32(c), 32))},
    {"popc", {}, 1, FORMULA(std::popcount(a& t.mask))},
    {"clz", {}, 1, FORMULA(t.bits - std::bit_width(a & t.mask))},
    {"bfind",
     {"shiftamt"},
     1,
     FORMULA(highest_bit(t, a) == ~U{0} ? ~U{0} : t.bits - 1 - highest_bit(t, a))},
    {"bfind", {}, 1, FORMULA(highest_bit(t, a))},
    {"brev", {}, 1, FORMULA(reverse_bits(t, a))},
    {"bfe", {}, 3, FORMULA(extract_field(t, a, b, c))},
    {"bfi", {}, 4, FORMULA(insert_field(a, b, c, d))},
    {"bmsk", {"wrap"}, 2, FORMULA(ones(b & 31) << (a & 31))},
    {"bmsk", {"clamp"}, 2, FORMULA(ones(low32(b)) << std::min<U>(low32(a), 32))},
    {"prmt", {}, 3, FORMULA(permute_bytes(a, b, c))},
};

#undef FORMULA

// sources[2] is the carry that comes in, and targets[1] the one that goes out. As on a GPU, a
// subtraction (`mode`) adds the complement, so that a carry of 1 means no borrow.
void add_with_carry(const Instruction& in, Warp& warp, Mask lanes) {
  const Integer t(in.type);
  for_each_lane(lanes, [&](unsigned lane) {
    const Wide a = warp.source(in, 0)[lane] & t.mask;
    const U b = warp.source(in, 1)[lane];
    const Wide result = a + ((in.mode != 0 ? ~b : b) & t.mask) + warp.source(in, 2)[lane];
    warp.target(in, 0).values[lane] = static_cast<U>(result);
    warp.target(in, 1).values[lane] = static_cast<U>(result >> t.bits) & 1;
  });
}

bool decode_carry(Decoder& decoder) {
  const std::string_view opcode = decoder.opcode();
  const bool carry_in = opcode == "addc" || opcode == "subc" || opcode == "madc";
  if (!carry_in &&
      !((opcode == "add" || opcode == "sub" || opcode == "mad") && decoder.has("cc"))) {
    return false;
  }
  Instruction& in = decoder.instruction;
  const bool multiplies = opcode.starts_with("mad");
  in.type = decoder.take_type();
  decoder.take_operands(multiplies ? 3 : 2, in.type);
  if (multiplies) {
    Instruction product =
        add_step(decoder.step(), decoder.storage.new_slot(), in.sources[0], in.sources[1]);
    product.run = decoder.take_one_of({"lo", "hi"}) == 1U ? kMultiplyHigh : kMultiplyLow;
    product.type = in.type;
    product.flow = Instruction::Flow::kNone;
    decoder.emit(product);
    in.sources = {product.targets[0], in.sources[2]};
    in.source_count = 2;
  }
  in.mode = opcode.starts_with("sub");
  in.add_source(carry_in ? kCarry : decoder.storage.literal(in.mode));
  in.add_target(decoder.take("cc") ? kCarry : kDiscard);

  in.run = add_with_carry;
  return true;
}

// dp4a, and dp2a, whose `mode` is the first byte of b that it takes.
void dot_product(const Instruction& in, Warp& warp, Mask lanes) {
  const Integer a(in.type);
  const Integer b(in.source_type);
  assign(warp.target(in), lanes, [&](unsigned lane) {
    U sum = warp.source(in, 2)[lane];
    for (unsigned i = 0; i < 32 / a.bits; ++i) {
      sum += a(warp.source(in, 0)[lane] >> a.bits * i) *
             b(warp.source(in, 1)[lane] >> 8 * (in.mode + i));
    }
    return sum;
  });
}

bool decode_dot_product(Decoder& decoder) {
  const bool four = decoder.opcode() == "dp4a";
  if (!four && decoder.opcode() != "dp2a") return false;
  Instruction& in = decoder.instruction;
  in.type = {decoder.take_type().kind, static_cast<std::uint8_t>(four ? 1 : 2)};
  in.source_type = {decoder.take_type().kind, 1};
  if (!four) in.mode = 2 * decoder.take_one_of({"lo", "hi"}).value_or(0);
  decoder.take_operands(3, kB32);
  in.run = dot_product;
  return true;
}

}  // namespace

Instruction add_step(Instruction step, Slot target, Slot a, Slot b) {
  step.run = kAdd;
  step.flow = Instruction::Flow::kAdd;
  step.type = kB64;
  step.add_target(target);
  step.add_source(a);
  step.add_source(b);
  return step;
}

bool decode_integer(Decoder& decoder) {
  if (decode_carry(decoder) || decode_dot_product(decoder)) return true;
  const auto present = [&](std::string_view modifier) {
    return modifier.empty() || decoder.has(modifier);
  };
  for (const Operation& operation : kOperations) {
    const auto& [first, second] = operation.modifiers;
    if (operation.opcode != decoder.opcode() || !present(first) || !present(second)) continue;
    decoder.ignore({first, second});
    Instruction& in = decoder.instruction;
    in.type = decoder.take_type();
    if (in.type.is_real()) decoder.refuse();
    in.run = operation.run;
    decoder.take_operands(operation.sources, in.type);
    if (operation.opcode == "add" && in.type.bytes == 8) in.flow = Instruction::Flow::kAdd;
    if (operation.opcode == "mad") in.flow = Instruction::Flow::kMultiplyAdd;
    return true;
  }
  return false;
}

}  // namespace spatter::ptx
