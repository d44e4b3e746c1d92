// cvt, between all integer and real types.

#include <algorithm>
#include <cmath>

#include "profiler/ptx/decoder.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {
namespace {

// Bits of `mode`.
constexpr std::uint32_t kToWhole = 1;
constexpr std::uint32_t kRectify = 2;

std::uint64_t largest(const Integer& t) { return t.mask ^ t.sign; }
std::uint64_t smallest(const Integer& t) { return -t.sign; }

void resize_integer(const Instruction& in, Warp& warp, Mask lanes) {
  const Integer to(in.type);
  const Integer from(in.source_type);
  const Register& a = warp.source(in, 0);
  assign(warp.target(in), lanes, [&](unsigned lane) { return to(from(a[lane])); });
}

std::uint64_t clamp_integer(const Instruction& in, std::uint64_t bits) {
  const Integer to(in.type);
  const Integer from(in.source_type);
  if (!from.is_negative(bits)) return std::min(from(bits), largest(to));
  return to.sign == 0 ? 0 : std::max(from(bits), smallest(to));
}

// Straight to the target's precision, so that it is rounded only once.
double integer_to_real(const Instruction& in, std::uint64_t bits) {
  const std::uint64_t value = Integer(in.source_type)(bits);
  const auto convert = [&](auto whole) -> double {
    if (in.type == kF32) return static_cast<float>(whole);
    return static_cast<double>(whole);
  };
  return in.source_type.is_signed() ? convert(static_cast<std::int64_t>(value)) : convert(value);
}

std::uint64_t real_to_integer(const Instruction& in, double value) {
  const Integer to(in.type);
  if (std::isnan(value)) {
    return in.source_type == kF64 || to.bits == 64 ? to(std::uint64_t{1} << (to.bits - 1)) : 0;
  }
  const double limit = std::ldexp(1.0, static_cast<int>(to.bits) - (to.sign != 0 ? 1 : 0));
  if (value >= limit) return largest(to);
  if (value >= 0) return static_cast<std::uint64_t>(value);
  if (to.sign == 0 || value <= -limit) return smallest(to);
  return static_cast<std::int64_t>(value);
}

std::uint64_t convert_element(const Instruction& in, std::uint64_t bits) {
  const Type from = in.source_type;
  if (!from.is_real() && !in.type.is_real()) return clamp_integer(in, bits);
  if (in.flush && from == kF32) bits = flush_subnormal(bits, from);
  double value = from.is_real() ? decode_real(bits, from) : integer_to_real(in, bits);
  if ((in.mode & kToWhole) != 0) value = std::nearbyint(value);
  if (!in.type.is_real()) return real_to_integer(in, value);
  if ((in.mode & kRectify) != 0 && value < 0) value = 0;
  const std::uint64_t result = encode_real(in.saturate ? saturate(value) : value, in.type);
  return in.flush && in.type == kF32 ? flush_subnormal(result, in.type) : result;
}

void convert(const Instruction& in, Warp& warp, Mask lanes) {
  const RoundingScope rounding(in.rounding);
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t first = convert_element(in, warp.source(in, 0)[lane]);
    warp.target(in).values[lane] =
        in.type.packed ? first << 16 | convert_element(in, warp.source(in, 1)[lane]) : first;
  });
}

}  // namespace

bool decode_conversion(Decoder& decoder) {
  if (decoder.opcode() != "cvt") return false;
  Instruction& in = decoder.instruction;
  in.type = decoder.take_type();
  in.source_type = decoder.take_type();
  if (in.source_type.packed) decoder.refuse();
  decoder.take_real_modifiers();
  if (const auto whole = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"})) {
    in.rounding = static_cast<Rounding>(*whole);
    in.mode |= kToWhole;
  }
  if (decoder.take("relu")) in.mode |= kRectify;
  decoder.take_operands(in.type.packed ? 2 : 1, in.source_type);
  const bool plain = !in.type.is_real() && !in.source_type.is_real() && !in.saturate;
  in.run = plain ? resize_integer : convert;
  if (plain && in.type.bytes == 8 && in.source_type.bytes == 8) in.flow = Instruction::Flow::kMove;
  return true;
}

}  // namespace spatter::ptx
