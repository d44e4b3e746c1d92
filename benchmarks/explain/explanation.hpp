#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/explain/limit.hpp"
#include "benchmarks/measure/statistics.hpp"

namespace spatter::explain {

/// What one change did.
struct Finding {
  /// Separate buffers alone move a row by nearly this much.
  static constexpr double kLeastRatio = 1.05;

  std::string change;
  std::string what;
  Interval speedup;
  bool is_same = false;  ///< the accesses were in that order already
  /// Of a reordering: its time over what it saves in a pass.
  std::optional<double> passes_to_pay = {};

  bool gains() const { return !is_same && speedup.low > 1 && speedup.value >= kLeastRatio; }
  bool loses() const { return !is_same && speedup.high < 1 && speedup.value <= 1 / kLeastRatio; }
};

/// What --explain found of one row as given.
struct Explanation {
  std::string name;
  Limit limit;
  std::vector<Finding> findings;  ///< best first
};

}  // namespace spatter::explain
