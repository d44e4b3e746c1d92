#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/statistics.hpp"
#include "patterns/read/entry.hpp"

namespace spatter::explain {

/// What one change did.
struct Finding {
  /// Separate buffers alone move a row by nearly this much.
  static constexpr double kLeastRatio = 1.05;

  std::string change;
  std::string what;
  Interval speedup;
  bool is_same = false;      ///< the accesses were in that order already
  bool is_combined = false;  ///< of several changes, which `what` lists
  /// Of a reordering: its time over what it saves in a pass.
  std::optional<double> passes_to_pay = {};
  std::string needs = {};                      ///< what the program must allow, if anything
  std::optional<double> program_speedup = {};  ///< where the entry has a share

  bool gains() const { return !is_same && speedup.low > 1 && speedup.value >= kLeastRatio; }
  /// Whether its interval holds 1, and is wide enough to hide a gain or a loss.
  bool is_unsure() const {
    return !is_same && !gains() && !loses() && (speedup.high > 1.25 || speedup.low < 0.8);
  }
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
  Limit limit = {};  ///< empty if the row was only counted, or the advice is withheld
  std::vector<Finding> findings = {};      ///< best first
  std::vector<RequestCounts> counts = {};  ///< as given, and then after each change
  std::optional<SourceLine> source = {};
  std::optional<double> share = {};             ///< of the real program's time
  std::optional<double> replay_over_real = {};  ///< the replay's time, over the real loop's
  std::optional<std::string> withheld = {};     ///< why there are no findings
};

}  // namespace spatter::explain
