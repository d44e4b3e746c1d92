#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spatter::ptx {

/// Every byte of memory and every lane of a register is either known, or computed from something
/// that nobody gave: its origin. Of several origins the lowest is kept, so arguments come first.
using Origin = std::uint8_t;

inline constexpr Origin kKnown = 0;
inline constexpr Origin kFirstContents = 128;
inline constexpr Origin kHardware = 254;   ///< A clock, or the number of a multiprocessor.
inline constexpr Origin kUndefined = 255;  ///< Never written.

constexpr bool is_argument(Origin origin) { return origin != kKnown && origin < kFirstContents; }

constexpr Origin combine(Origin a, Origin b) {
  return a == kKnown || (b != kKnown && b < a) ? b : a;
}

/// Hands out origins, and says what they stand for. When it runs out, the rest share a vague one.
class Origins {
 public:
  Origin argument(const std::string& description);
  Origin contents(const std::string& description);
  std::string describe(Origin origin) const;

 private:
  std::vector<std::string> arguments_;
  std::vector<std::string> contents_;
};

}  // namespace spatter::ptx
