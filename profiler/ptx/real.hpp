#pragma once

#include <cstdint>

#include "profiler/ptx/type.hpp"

namespace spatter::ptx {

enum class Rounding : std::uint8_t { kNearest, kZero, kDown, kUp };

/// Sets the processor's rounding direction while it lives.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : changed_(rounding != Rounding::kNearest) {
    if (changed_) set(rounding);
  }
  ~RoundingScope() {
    if (changed_) set(Rounding::kNearest);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  static void set(Rounding rounding);
  bool changed_;
};

/// The value of the low bits as a real of `type`; of a packed type, the low half.
double decode_real(std::uint64_t bits, Type type);

/// The bits of `value` as `type`, rounded in the processor's direction.
std::uint64_t encode_real(double value, Type type);

/// `bits` with a subnormal replaced by zero, as .ftz asks.
std::uint64_t flush_subnormal(std::uint64_t bits, Type type);

/// Clamps to [0, 1], as .sat asks; NaN becomes 0.
inline double saturate(double value) { return value > 1 ? 1 : value > 0 ? value : 0; }

}  // namespace spatter::ptx
