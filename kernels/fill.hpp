#pragma once

#include <cstdint>

// nvcc reads this file, so it is C++17.
namespace spatter {

/// Bit patterns that depend on position: word i is first + step x ((i + phase) mod period).
struct Fill {
  std::uint64_t first = 0;
  std::uint64_t step = 0;
  std::int64_t period = 0;  ///< 0: none
  std::int64_t phase = 0;

  constexpr std::int64_t term(std::int64_t i) const {
    return period > 0 ? (i + phase) % period : i + phase;
  }
  constexpr std::uint64_t at(std::int64_t i) const { return first + step * term(i); }
};

/// Every cell of a target holds this before it is checked. No source value equals it.
inline constexpr double kPoison = -1.0;

constexpr std::uint64_t poison_bits(int element_bytes) {
  return element_bytes == 8 ? 0xbff0000000000000U : 0xbf800000U;
}

}  // namespace spatter
