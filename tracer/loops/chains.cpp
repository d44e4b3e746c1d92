#include "tracer/loops/chains.hpp"

#include <algorithm>

namespace spatter::tracer {
namespace {

constexpr std::size_t kSamples = 2048;
constexpr Word kLargestNode = 512;

struct Load {
  Word time, address;
};

Word distance(Word a, Word b) { return std::min(a - b, b - a); }

// A comparison hides what a search does with its value, but its steps halve. Those down a heap
// double.
std::vector<bool> scaled_steps(const std::vector<Load>& loads, Word pitch) {
  std::vector<bool> scaled(loads.size());
  for (std::size_t i = 2; i < loads.size(); ++i) {
    const Word step = distance(loads[i].address, loads[i - 1].address);
    const Word before = distance(loads[i - 1].address, loads[i - 2].address);
    const auto [shorter, longer] = std::minmax(step, before);
    scaled[i] = longer >= 6 * pitch && distance(2 * shorter, longer) <= 2 * pitch;
  }
  return scaled;
}

// Marks the loads whose address `link` has read from the element before: as a pointer, or as an
// index from a base that stays the same.
void mark_followers(const std::vector<Load>& loads, const Log& link, Word pitch,
                    std::vector<bool>& follows) {
  Cursor cursor(link);
  Word last_base = 0;
  std::vector<std::pair<Word, std::size_t>> by_base;
  for (std::size_t i = 1; i < loads.size(); ++i) {
    cursor.catch_up(loads[i].time);
    const bool is_fresh = i < 2 || cursor.time > loads[i - 2].time;
    if (!is_fresh || cursor.value == 0) continue;
    const Word from_last = distance(cursor.address, loads[i - 1].address);
    if (from_last < kLargestNode && distance(loads[i].address, cursor.value - 1) < kLargestNode)
      follows[i] = true;
    if (from_last < pitch && cursor.value > 1)
      by_base.emplace_back(loads[i].address - pitch * cursor.value, i);
  }
  std::ranges::sort(by_base);
  Word most = 0;
  for (auto first = by_base.begin(); first != by_base.end();) {
    const auto end = std::ranges::upper_bound(by_base, std::pair(first->first, loads.size()));
    if (static_cast<Word>(end - first) > most) most = end - first, last_base = first->first;
    first = end;
  }
  for (const auto& [base, i] : by_base) follows[i] = follows[i] || base == last_base;
}

}  // namespace

std::optional<double> chain_length(const Site& site, Word pitch,
                                   const std::vector<const Site*>& links) {
  const Log& log = site.longest_log();
  std::vector<Load> loads;
  for (Cursor cursor(log); cursor.taken < kSamples && cursor.next();) {
    if (loads.empty() || loads.back().address != cursor.address)
      loads.push_back({cursor.time, cursor.address});
  }
  if (loads.size() < 16) return {};
  const auto count = static_cast<double>(loads.size());
  const auto marked = [](const std::vector<bool>& marks) {
    return static_cast<double>(std::ranges::count(marks, true));
  };

  const std::vector<bool> scaled = scaled_steps(loads, pitch);
  double searches = 0;
  for (std::size_t i = 2; i < scaled.size(); ++i)
    searches += scaled[i] && scaled[i - 1] && !scaled[i - 2] ? 1 : 0;
  if (searches > 0 && marked(scaled) >= count / 3) return count / searches;

  std::vector<bool> follows(loads.size());
  for (const Site* link : links) {
    if (const Log* own = link->log_of(log.record.thread))
      mark_followers(loads, *own, pitch, follows);
  }
  if (marked(follows) < count * 0.4) return {};
  return count / (count - marked(follows));
}

}  // namespace spatter::tracer
