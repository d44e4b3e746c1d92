#pragma once

#include <optional>
#include <string>

#include "harness/results/explanation.hpp"
#include "patterns/read/entry.hpp"

// From what a change does to a replay, to what it would do to the program.
namespace spatter::explain {

/// An entry with a smaller part of the program's time is skipped.
inline constexpr double kLeastShare = 0.03;

/// Why a replay that takes so many times its real loop's time says nothing of that loop.
std::optional<std::string> why_withheld(double replay_over_real);

/// The program saves what the replay saves, or the same part of the loop's time if the replay is
/// the slower. Without `replay_over_real` the loop is taken to have no arithmetic, which gives the
/// most that the program can gain.
double program_speedup(double speedup, double share, std::optional<double> replay_over_real);

/// A change's speed-up over all the passes of a timed run, with the time to reorder once.
double speedup_over_the_run(const Finding& finding, const Origin& origin);

/// What a reordering needs if the program's run is too short for it to pay; otherwise empty.
std::string needs_to_pay(double passes_to_pay, const Origin& origin);

}  // namespace spatter::explain
