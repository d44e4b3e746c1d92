#include "harness/explain/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/explain/program_gain.hpp"
#include "harness/explain/text.hpp"
#include "text/columns.hpp"

namespace spatter::explain {
namespace {

constexpr std::size_t kMostForALoop = 3;

struct Advice {
  const Loop* loop;
  const Finding* finding;
  double gain;  // on the program
};

bool has_real_times(const Loop& loop) {
  return origin_of(*loop.c).share && loop.explanation->replay_over_real;
}

double gain_on_program(const Loop& loop, const Finding& finding) {
  return finding.program_speedup.value_or(
      program_speedup(finding.speedup.value, loop.share, loop.explanation->replay_over_real));
}

// The changes that seem to gain enough, though their intervals allow that they gain nothing.
std::vector<std::string_view> unsure_changes(const Loop& loop) {
  std::vector<std::string_view> names;
  for (const Finding& finding : loop.explanation->findings) {
    if (finding.is_unsure() && gain_on_program(loop, finding) >= Finding::kLeastRatio)
      names.push_back(finding.change);
  }
  return names;
}

// The best of a loop's changes that have needs, or of those that have none. Several changes at once
// are more work than one, so they must gain clearly more.
std::vector<Advice> best_for(const Loop& loop, bool has_needs) {
  std::vector<Advice> best;
  for (const Finding& finding : loop.explanation->findings) {
    const double gain = gain_on_program(loop, finding);
    if (finding.gains() && finding.needs.empty() != has_needs && gain >= Finding::kLeastRatio)
      best.push_back({&loop, &finding, gain});
  }
  if (best.size() > 1 &&
      !(best[0].finding->is_combined && best[0].gain >= Finding::kLeastRatio * best[1].gain))
    std::erase_if(best, [](const Advice& advice) { return advice.finding->is_combined; });
  best.resize(std::min(best.size(), kMostForALoop));
  return best;
}

std::string advice_row(std::string_view gain, std::string_view change, std::string_view share,
                       std::string_view text) {
  const std::string cells = fmt::format("  {:>13}  {:<10}  {:>5}  ", gain, change, share);
  return wrapped(cells, text, cells.size());
}

std::string advice_table(std::vector<Advice> all) {
  std::ranges::stable_sort(all, std::greater(), &Advice::gain);
  std::string text = advice_row("Program gains", "Change", "Share", "Where, and how");
  for (const auto& [loop, finding, gain] : all) {
    text += advice_row(fmt::format("{}{:.2f}x", has_real_times(*loop) ? "" : "at most ", gain),
                       finding->change, percent_of_time(loop->share), place_of(*loop->c));
    std::string how = finding->what;
    if (finding->passes_to_pay)
      how += fmt::format("; pays after {} over the same indices",
                         passes_text(*finding->passes_to_pay));
    if (!finding->needs.empty()) how += "; needs " + finding->needs;
    text += advice_row("", "", "", how);
  }
  return text;
}

std::string remark(std::string_view text) { return wrapped("  ", text, 4); }

std::string with_share(const Loop& loop) {
  return fmt::format("{}, with {} of the time", place_of(*loop.c), percent_of_time(loop.share));
}

std::string remarks_on(const Program& program) {
  std::size_t small = 0;
  double small_share = 0;
  double covered = 0;
  std::vector<std::string> disturbed;
  bool has_shares = true;
  bool has_bounds = false;
  for (const Loop& loop : program) {
    covered += loop.share;
    small += loop.is_small ? 1 : 0;
    small_share += loop.is_small ? loop.share : 0;
    has_shares = has_shares && origin_of(*loop.c).share;
    if (!loop.explanation) continue;
    has_bounds = has_bounds || !has_real_times(loop);
    if (loop.is_disturbed) disturbed.push_back(loop.c->pattern_name());
  }
  std::string text;
  if (small > 0) {
    text += remark(fmt::format("Skipped: {} {} under {:.0f}% of the time, {} in all.", small,
                               small == 1 ? "entry" : "entries", 100 * kLeastShare,
                               percent_of_time(small_share)));
  }
  if (has_shares && covered < 1 - kLeastShare) {
    text += remark(fmt::format("The program spends {} of its time outside these entries.",
                               percent_of_time(1 - covered)));
  }
  if (!disturbed.empty()) {
    text +=
        remark(fmt::format("Other work on this machine disturbed the replay of {}, so run "
                           "this again when it is quiet.",
                           fmt::join(disturbed, ", ")));
  }
  if (!has_shares) {
    text += remark(
        "Where the deck gives no share, it is estimated from the entries' weighted "
        "times, as if the program did nothing else.");
  }
  if (has_bounds) {
    text += remark(
        "Without real times no replay is checked, and a gain is a bound: the replay "
        "leaves out your loop's arithmetic. spatter_trace run --native measures them.");
  }
  return text;
}

}  // namespace

std::string advice_on(const Program& program) {
  std::vector<Advice> plain;
  std::vector<Advice> conditional;
  std::string others;
  double tried = 0;  // the share of the time
  bool is_any_tried = false;
  bool has_doubts = false;
  for (const Loop& loop : program) {
    if (loop.is_small) continue;
    has_doubts = has_doubts || !loop.explanation || loop.explanation->withheld;
    if (!loop.explanation) {
      others += remark(fmt::format("Not timed: {}.", place_of(*loop.c)));
    } else if (const auto& reason = loop.explanation->withheld) {
      others += remark(fmt::format("No advice on {}: {}.", with_share(loop), *reason));
    } else {
      is_any_tried = true;
      tried += loop.share;
      const std::size_t before = plain.size() + conditional.size();
      std::ranges::copy(best_for(loop, false), std::back_inserter(plain));
      std::ranges::copy(best_for(loop, true), std::back_inserter(conditional));
      if (const auto unsure = unsure_changes(loop); !unsure.empty()) {
        has_doubts = true;
        others += remark(fmt::format("Too noisy to tell in {}: {}.", place_of(*loop.c),
                                     fmt::join(unsure, ", ")));
      } else if (plain.size() + conditional.size() == before) {
        others += remark(fmt::format("Little to gain in {}.", with_share(loop)));
      }
    }
  }
  const Case& first = *program.front().c;
  std::string text = wrapped(
      "", fmt::format("Summary of {} on {}, best first", first.user->deck, first.backend), 4);
  if (!plain.empty()) {
    text += advice_table(plain);
  } else if (!is_any_tried) {
    text += remark("There is no advice, since no replay is like its real loop.");
  } else if (has_doubts) {
    text += remark(
        fmt::format("No sure and simple gain was found in the {} of the time that was tried.",
                    percent_of_time(tried)));
  } else {
    text += remark(fmt::format("{} surely makes the program {:.2f}x as fast.",
                               conditional.empty()
                                   ? "There is nothing to gain: no change that was tried"
                                   : "No change that can simply be applied",
                               Finding::kLeastRatio));
  }
  if (!conditional.empty())
    text += "\n  Only if the algorithm allows it:\n" + advice_table(conditional);
  others += remarks_on(program);
  if (!plain.empty() || !conditional.empty())
    others += remark("Confirm a change with: spatter_compare ab --commands OLD NEW");
  return text + '\n' + others;
}

}  // namespace spatter::explain
