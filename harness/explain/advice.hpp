#pragma once

#include "harness/cases/case.hpp"
#include "harness/results/explanation.hpp"

namespace spatter::explain {

/// What became of one of a deck's entries.
struct Loop {
  const Case* c;
  double share = 0;           ///< the deck's, or else estimated from the replays
  double replay_seconds = 0;  ///< of a pass; 0 if it was not timed
  bool is_disturbed = false;  ///< that time
  bool is_small = false;      ///< it was skipped for its share
  std::optional<Explanation> explanation = {};
};

using Program = std::vector<Loop>;

/// The summary of a deck: what would make the whole program faster, best first.
std::string advice_on(const Program& program);

}  // namespace spatter::explain
