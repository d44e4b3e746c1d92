#include "harness/results/case_result.hpp"

#include <fmt/format.h>

namespace spatter {
namespace {

std::string describe(const Tuning& tuning) {
  std::string text = fmt::format("impl:{} vec:{} block:{}", tuning.variant, tuning.vec,
                                 tuning.block > 0 ? std::to_string(tuning.block) : "whole");
  if (tuning.parts > 1) text += fmt::format(" streams:{}", tuning.parts);
  if (tuning.prefetches())
    text += fmt::format(" prefetch:{}+{}", tuning.prefetch_hint(), tuning.prefetch_distance);
  return text;
}

}  // namespace

CaseResult::CaseResult(const Case& of) : name(of.name()), c(of) {
  if (of.refusal) give_up(Status::kSkipped, *of.refusal);
}

const Measurement& CaseResult::typical() const {
  std::vector<const Measurement*> all;
  all.reserve(repetitions.size());
  for (const Measurement& m : repetitions) all.push_back(&m);
  std::ranges::stable_sort(all, {}, [](const Measurement* m) {
    return m->speedup ? m->speedup->value : m->mean_seconds();
  });
  return *all[(all.size() - 1) / 2];
}

void CaseResult::give_up(Status why, std::string its_reason) {
  status = why;
  reason = std::move(its_reason);
  repetitions.clear();
  rows.clear();
}

std::string_view words_of(Condition condition) {
  constexpr std::array kWords = {"fits in cache", "partly in cache", "cache size assumed",
                                 "atomic adds",   "several writers", "compressed",
                                 "shared card",   "timed in bursts", "includes launch delays",
                                 "throttled"};
  return kWords.at(static_cast<std::size_t>(condition));
}

std::vector<std::string> notes_of(const CaseResult& result, bool has_tuning, bool has_digest,
                                  const std::set<Condition>& hidden) {
  const Case& c = *result.c;
  std::vector<std::string> notes;
  if (has_tuning && c.needs_trial()) notes.push_back(describe(*result.tuning));
  for (const Condition condition : result.conditions) {
    if (!hidden.contains(condition)) notes.emplace_back(words_of(condition));
  }
  if (c.change && !c.change->note.empty()) notes.push_back(c.change->note);
  if (result.huge_fraction.value_or(1) < kEnoughHugePages)
    notes.push_back(fmt::format("{:.0f}% huge pages", 100 * *result.huge_fraction));
  if (const auto& slowest = result.slowest_rank)
    notes.push_back(fmt::format("slowest: rank {} on {}", slowest->first, slowest->second));
  if (has_digest && !result.digest.empty()) notes.push_back("digest:" + result.digest);
  if (c.user && !c.user->title.empty()) notes.push_back("name: " + c.user->title);
  return notes;
}

}  // namespace spatter
