#include "harness/explain/program_gain.hpp"

#include <fmt/format.h>

#include "text/number.hpp"

namespace spatter::explain {

std::optional<std::string> why_withheld(double replay_over_real) {
  constexpr double kSlowestReplay = 1.5;
  constexpr double kFastestReplay = 0.5;
  if (replay_over_real > kSlowestReplay) {
    return fmt::format("the replay takes {:.2f}x the real loop's time, so it is not like that loop",
                       replay_over_real);
  }
  if (replay_over_real >= kFastestReplay) return {};
  return fmt::format(
      "the replay explains only {}% of the real loop's time, and other work takes the rest",
      figure(100 * replay_over_real));
}

double program_speedup(double speedup, double share, std::optional<double> replay_over_real) {
  return 1 / (1 - share * std::min(replay_over_real.value_or(1), 1.0) * (1 - 1 / speedup));
}

// With `needs`, the run that would gain is not this one.
double speedup_over_the_run(const Finding& finding, const Origin& origin) {
  if (!finding.passes_to_pay || !origin.seconds || !origin.weight || !finding.needs.empty())
    return finding.speedup.value;
  const double saved = 1 - 1 / finding.speedup.value;
  return 1 / (1 - saved * (1 - *finding.passes_to_pay / *origin.weight));
}

// Even if it is done only once, the reordering must leave half of what it saves.
std::string needs_to_pay(double passes_to_pay, const Origin& origin) {
  if (!origin.seconds || !origin.weight || 2 * passes_to_pay <= *origin.weight) return {};
  return "more passes over the same indices than this run makes";
}

}  // namespace spatter::explain
