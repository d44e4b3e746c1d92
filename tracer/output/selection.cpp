#include "tracer/output/selection.hpp"

#include <algorithm>

namespace spatter::tracer {
namespace {

// Of all entries together. More might make a file that spatter_bench refuses.
constexpr Word kMostIndicesInDeck = Word{1} << 27;
constexpr Word kShortestSample = Word{1} << 20;

const auto kRank = [](const auto& part) { return std::pair(part.seconds, part.accesses); };

// One call of std::sort has a dozen loops, which should not crowd out the rest of the program.
void thin_library_calls(std::vector<Entry*>& entries) {
  std::map<std::string, int> seen;
  std::erase_if(entries, [&](const Entry* entry) {
    return entry->place.is_library_call && entry->is_computed && ++seen[entry->place.text()] > 2;
  });
}

// Such as a runtime's task records. An entry with a list is a real gather, however small.
void drop_noise(std::vector<Entry*>& entries) {
  if (entries.empty()) return;
  const Entry first = *entries[0];
  std::erase_if(entries, [&](const Entry* entry) {
    return entry->is_computed && entry->accesses * 50 < first.accesses &&
           entry->seconds * 50 <= first.seconds;
  });
}

// A sample may end anywhere, so that of a lesser entry is shorter. One that takes next to no time
// needs no whole sweep either.
void shorten_samples(const std::vector<Entry*>& entries) {
  const bool is_timed = !entries.empty() && entries[0]->seconds > 0;
  const auto size = [&](const Entry* e) {
    return is_timed ? e->seconds : static_cast<double>(e->accesses);
  };
  double all = 0;
  for (const Entry* entry : entries) all += size(entry);
  for (Entry* entry : entries) {
    if (!entry->is_sample() && !(is_timed && entry->seconds * 50 < all)) continue;
    const auto part = static_cast<Word>(static_cast<double>(entry->length) * 2 * size(entry) / all);
    entry->length = std::min(entry->length, std::max(part, kShortestSample));
  }
}

}  // namespace

Word keep_busiest(std::vector<Loop>& loops, Word top) {
  std::ranges::stable_sort(loops, std::greater(), kRank);
  std::vector<Entry*> kept;
  for (Loop& loop : loops) {
    std::ranges::stable_sort(loop.entries, std::greater(), kRank);
    for (Entry& entry : loop.entries) kept.push_back(&entry);
  }
  const Word all = kept.size();
  std::ranges::stable_sort(kept, std::greater(), [](const Entry* entry) { return kRank(*entry); });
  thin_library_calls(kept);
  drop_noise(kept);
  kept.resize(std::min<Word>(top, kept.size()));
  shorten_samples(kept);
  Word indices = 0;
  std::erase_if(kept, [&](const Entry* entry) {
    return (indices += entry->length * (entry->has_two_lists() ? 2 : 1)) > kMostIndicesInDeck;
  });

  const std::set<const Entry*> chosen(kept.begin(), kept.end());
  for (Loop& loop : loops) {
    std::vector<Entry> own;
    std::ranges::copy_if(loop.entries, std::back_inserter(own),
                         [&](const Entry& entry) { return chosen.contains(&entry); });
    loop.entries = std::move(own);
  }
  std::erase_if(loops, [](const Loop& loop) { return loop.entries.empty(); });
  return all - chosen.size();
}

}  // namespace spatter::tracer
