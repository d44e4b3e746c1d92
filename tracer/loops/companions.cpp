#include "tracer/loops/companions.hpp"

#include <algorithm>
#include <utility>

namespace spatter::tracer {
namespace {

constexpr Word kIterations = 4096;
// Of a site that began longer before the loop, it would take too long to find the place in its log.
constexpr Word kLongestBefore = Word{1} << 18;

// A site that makes more than `longest_turn` accesses at a time has a loop of its own.
std::optional<Companion> measure(const Facts& facts, const Log& log, std::span<const Word> times,
                                 Word longest_turn) {
  if (log.record.state != State::kLogging)
    times = {times.begin(), std::ranges::upper_bound(times, log.record.time)};
  if (times.size() < 2) return {};
  Cursor cursor(log);
  cursor.catch_up(times.front());
  const Word before = cursor.taken;
  Word turns = 0, moves = 0, last = 0;
  for (auto next = cursor.peek(); next && next->time < times.back(); next = cursor.peek()) {
    ++turns;
    moves += std::exchange(last, next->address) != next->address ? 1 : 0;
    cursor.catch_up(*std::ranges::upper_bound(times, next->time));
    if (cursor.taken - before > std::max<Word>(256, 2 * longest_turn * turns)) return {};
  }
  const Word accesses = cursor.taken - before;
  if (turns < 2 || accesses > longest_turn * turns) return {};
  const auto rate = [&](Word count) {
    return static_cast<double>(count) / static_cast<double>(times.size() - 1);
  };
  return Companion{&facts, rate(turns), rate(moves), rate(accesses)};
}

}  // namespace

std::vector<Companion> companions_of(const Trail& trail, Word width,
                                     const std::vector<Facts>& all) {
  const Word thread =
      std::ranges::max_element(trail.held, {}, [](const auto& own) { return own.second; })->first;
  const std::vector<Word> times = trail.early_times(*trail.site->log_of(thread), kIterations);
  const Word longest_turn = 8 * std::max(width, trail.accesses / std::max<Word>(1, trail.visits));
  std::vector<Companion> companions;
  for (const Facts& facts : all) {
    const Log* log = facts.site->log_of(thread);
    if (log == nullptr || times.empty() || log->record.time < times.front() ||
        log->record.first_time > times.back() ||
        log->record.first_time + kLongestBefore < times.front()) {
      continue;
    }
    if (const auto found = measure(facts, *log, times, longest_turn)) companions.push_back(*found);
  }
  return companions;
}

}  // namespace spatter::tracer
