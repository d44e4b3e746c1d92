#include "benchmarks/measure/label.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "benchmarks/measure/all_ranks.hpp"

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

std::string digest_over_ranks(const Job& job) {
  // The name of a `combined` row does not say whether it has private copies.
  const std::uint64_t here = digest_of(job.pattern) + (job.has_private_copies ? 1 : 0);
  const auto all = world().gather(fmt::format("{:016x}", here));
  if (std::ranges::count(all, all.front()) == std::ssize(all)) return all.front();
  std::uint64_t digest = 0;
  for (const std::string& own : all) digest = std::rotl(digest, 7) + std::stoull(own, nullptr, 16);
  return fmt::format("{:016x}", digest);
}

std::string label_of(const Case& c, const Experiment::Conditions& conditions, const Measurement& m,
                     const std::string& digest, bool throttled) {
  std::vector<std::string> notes;
  if (needs_trial(c)) notes.push_back(describe(m.tuning));
  if (conditions.fits_in_cache || conditions.reuses_cache)
    notes.emplace_back(conditions.fits_in_cache ? "fits in cache" : "partly in cache");
  if (conditions.assumes_cache && (conditions.fits_in_cache || conditions.reuses_cache))
    notes.emplace_back("cache size assumed");
  const bool adds_atomically = c.kernel->effect == Effect::kAdds && m.threads != 1;
  if (c.change && !c.change->note.empty()) notes.push_back(c.change->note);
  if (conditions.has_several_writers && !(c.change && c.change->has_private_copies))
    notes.emplace_back(adds_atomically ? "atomic adds" : "several writers");
  if (conditions.compressed) notes.emplace_back("compressed");
  if (conditions.shares_card) notes.emplace_back("shared card");
  if (conditions.huge_fraction.value_or(1) < kEnoughHugePages)
    notes.push_back(fmt::format("{:.0f}% huge pages", 100 * *conditions.huge_fraction));
  if (m.timings.burst > 1) notes.emplace_back("timed in bursts");
  if (m.includes_launches) notes.emplace_back("includes launch delays");
  if (throttled) notes.emplace_back("throttled");
  if (const std::vector<double> rates = m.rank_bytes_per_second(); rates.size() > 1) {
    const auto slowest = std::ranges::min_element(rates) - rates.begin();
    notes.push_back(fmt::format("slowest: rank {} on {}", slowest, world().hosts()[slowest]));
  }
  if (!digest.empty()) notes.push_back("digest:" + digest);
  if (c.user && !c.user->title.empty()) notes.push_back("name: " + c.user->title);
  return fmt::format("{}", fmt::join(notes, "; "));
}

}  // namespace spatter
