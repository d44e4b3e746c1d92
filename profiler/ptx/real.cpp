#include "profiler/ptx/real.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

namespace spatter::ptx {
namespace {

constexpr std::uint64_t kHalfSign = 0x8000;
constexpr std::uint64_t kHalfNan = 0x7fff;

struct HalfFormat {
  int fraction_bits;
  int bias;

  std::uint64_t infinity() const { return kHalfNan >> fraction_bits << fraction_bits; }
};

HalfFormat half_format(Type type) {
  return type.kind == Type::Kind::kBFloat ? HalfFormat{7, 127} : HalfFormat{10, 15};
}

double decode_half(std::uint64_t bits, HalfFormat format) {
  const std::uint64_t magnitude = bits & kHalfNan;
  if (magnitude > format.infinity()) return std::numeric_limits<double>::quiet_NaN();
  const int exponent = std::max(static_cast<int>(magnitude >> format.fraction_bits), 1);
  const auto units = static_cast<double>(magnitude - ((exponent - 1) << format.fraction_bits));
  const double value = magnitude == format.infinity()
                           ? std::numeric_limits<double>::infinity()
                           : std::ldexp(units, exponent - format.bias - format.fraction_bits);
  return (bits & kHalfSign) != 0 ? -value : value;
}

std::uint64_t encode_half(double value, HalfFormat format) {
  if (std::isnan(value)) return kHalfNan;
  const std::uint64_t sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isinf(value)) return sign | format.infinity();
  if (value == 0) return sign;
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  // The leading one, and a carry out of the fraction, add to the exponent field by themselves.
  const double units =
      std::fabs(std::nearbyint(std::ldexp(value, format.fraction_bits - exponent)));
  const std::uint64_t magnitude =
      (static_cast<std::uint64_t>(exponent + format.bias - 1) << format.fraction_bits) +
      static_cast<std::uint64_t>(units);
  if (magnitude < format.infinity()) return sign | magnitude;
  const int direction = std::fegetround();
  const bool away = direction == FE_TONEAREST || direction == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
  return sign | (format.infinity() - (away ? 0 : 1));
}

}  // namespace

void RoundingScope::set(Rounding rounding) {
  constexpr int kDirections[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kDirections[static_cast<int>(rounding)]);
}

double decode_real(std::uint64_t bits, Type type) {
  if (type.is_half()) return decode_half(bits, half_format(type));
  if (type.bytes == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

std::uint64_t encode_real(double value, Type type) {
  if (type.is_half()) return encode_half(value, half_format(type));
  if (type.bytes == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

std::uint64_t flush_subnormal(std::uint64_t bits, Type type) {
  if (type.is_half()) return (bits & half_format(type).infinity()) == 0 ? bits & kHalfSign : bits;
  if (type.bytes == 4) return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits;
  return bits;
}

}  // namespace spatter::ptx
