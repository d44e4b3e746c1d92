#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/statistics.hpp"

namespace spatter::explain {

/// What one change did.
/// What the ways to use other cores need, where the row as given was taken to have one thread.
inline constexpr std::string_view kSerialLoop = "a loop that is serial today";

struct Finding {
  /// Separate buffers alone move a row by nearly this much.
  static constexpr double kLeastRatio = 1.05;

  std::string change;
  std::string what;
  Interval speedup;
  bool is_same = false;  ///< the accesses were in that order already
  /// Of a reordering: its time over what it saves in a pass.
  std::optional<double> passes_to_pay = {};
  std::string needs = {};  ///< what the program must allow, if anything

  bool gains() const { return !is_same && speedup.low > 1 && speedup.value >= kLeastRatio; }
  bool loses() const { return !is_same && speedup.high < 1 && speedup.value <= 1 / kLeastRatio; }
};

struct Limit {
  std::string_view name;  ///< latency, bandwidth, tlb, contention or core
  std::string evidence;   ///< a sentence, and one more for each rule that points elsewhere
};

/// What --explain found of one row as given.
struct Explanation {
  std::string name;
  Limit limit;
  std::vector<Finding> findings;  ///< best first
};

}  // namespace spatter::explain
