#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/statistics.hpp"
#include "patterns/read/entry.hpp"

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

/// What a GPU would make of a pattern. Both are divided by the requests of the entry as given, so
/// a change that needs fewer requests shows its whole gain.
struct RequestCounts {
  std::string_view change;  ///< empty for the entry as given
  double sectors = 0;
  double atomic_rounds = 0;
};

/// What --explain found of one row as given.
struct Explanation {
  std::string name;
  Limit limit;                             ///< empty if the row was counted, and not timed
  std::vector<Finding> findings;           ///< best first
  std::vector<RequestCounts> counts = {};  ///< as given, and then after each change
  std::optional<SourceLine> source = {};
};

}  // namespace spatter::explain
