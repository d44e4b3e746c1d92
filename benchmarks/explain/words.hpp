#pragma once

#include <fmt/format.h>

#include <string>

namespace spatter::explain {

/// Two or three significant digits, and no exponent.
inline std::string figure(double value) {
  return fmt::format("{:.{}f}", value, value >= 20 ? 0 : value >= 2 ? 1 : value >= 0.1 ? 2 : 4);
}

}  // namespace spatter::explain
