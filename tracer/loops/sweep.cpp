#include "tracer/loops/sweep.hpp"

#include <algorithm>
#include <unordered_set>

namespace spatter::tracer {
namespace {

using format::kWindow;

// A thread's share of the accesses that may be looked at.
Word limit_of(const Site& site, const Log& log, Word most_accesses) {
  double kept = 0;
  for (const Log& each : site.logs) kept += static_cast<double>(each.record.kept);
  const double share = static_cast<double>(log.record.kept) / kept;
  // Twice the share: a sweep may be split less evenly than the whole run.
  const double most = std::min(1.0, 2 * share) * static_cast<double>(most_accesses);
  return static_cast<Word>(most) + 2 * kWindow;
}

bool holds_the_whole_run(const Log& log, Word limit) {
  return log.record.state == State::kLogging && log.record.kept <= limit;
}

// Each thread climbs until it first steps back. Tasks take their parts of a loop in any order, so
// with `in_tasks` it goes on through long climbs, until it meets an address of its own again.
struct Climb {
  std::vector<Word> visited, following;
  Word least_step = ~Word{0};
  Sweep::Part part;
};

Climb climb_of(const Log& log, Word limit, bool in_tasks) {
  constexpr Word kShortestTask = 32;
  Climb climb;
  std::vector<Word>& visited = climb.visited;
  std::unordered_set<Word> earlier;  // all of `visited`, once it has stepped back
  Cursor cursor(log);
  Word last = 0, steps_back = 0;
  bool repeats = false;
  for (Word n = 0; n < limit && !repeats && cursor.next(); ++n) {
    if (cursor.address == last) continue;
    if (cursor.address < last) {
      repeats = !in_tasks || ++steps_back * kShortestTask > visited.size();
      if (!repeats && earlier.empty()) earlier.insert(visited.begin(), visited.end());
    } else {
      climb.least_step = std::min(climb.least_step, cursor.address - last);
    }
    repeats = repeats || (!earlier.empty() && !earlier.insert(cursor.address).second);
    if (!repeats) visited.push_back(last = cursor.address);
  }
  const bool ends_with_run = !repeats && holds_the_whole_run(log, limit);
  climb.part = {ends_with_run ? ~Word{0} : cursor.time, repeats || ends_with_run};
  for (Word n = 0; repeats && n < kWindow; ++n) {
    climb.following.push_back(cursor.address);
    if (!cursor.next()) break;
  }
  return climb;
}

struct Candidate {
  Sweep sweep{.parts = {}, .ascends = true};
  double revisited = 0;  ///< the share of what follows it that it has visited, on any thread
};

Candidate ascending_sweep(const Site& site, Word most_accesses, bool in_tasks) {
  Candidate found;
  std::vector<Word> visited, following;
  Word least_step = ~Word{0};
  for (const Log& log : site.logs) {
    const Climb climb = climb_of(log, limit_of(site, log, most_accesses), in_tasks);
    found.sweep.parts.push_back(climb.part);
    visited.insert(visited.end(), climb.visited.begin(), climb.visited.end());
    following.insert(following.end(), climb.following.begin(), climb.following.end());
    least_step = std::min(least_step, climb.least_step);
  }
  if (!std::ranges::is_sorted(visited)) std::ranges::stable_sort(visited);
  // The columns of a matrix lie between each other, and must keep their order.
  const auto is_closer = [&](Word a, Word b) { return a != b && b - a < least_step; };
  if (in_tasks && std::ranges::adjacent_find(visited, is_closer) != visited.end()) return {};
  // A few random addresses climb too.
  if (visited.size() < 8 * site.logs.size() && !following.empty()) return {};
  const auto again = std::ranges::count_if(
      following, [&](Word address) { return std::ranges::binary_search(visited, address); });
  found.revisited =
      following.empty() ? 1 : static_cast<double>(again) / static_cast<double>(following.size());
  return found;
}

// The sweep ends where the log's first addresses come again: Knuth, Morris and Pratt's search.
Sweep::Part repeating_part(const Log& log, Word limit) {
  std::vector<Word> opening;
  std::vector<std::uint32_t> border;
  Cursor cursor(log);
  Word read = 0, matched = 0;
  for (; matched < kWindow && read < limit && cursor.next(); ++read) {
    while (matched > 0 && opening[matched] != cursor.address) matched = border[matched - 1];
    if (read > 0 && opening[matched] == cursor.address) ++matched;
    if (read < kWindow) {
      opening.push_back(cursor.address);
      border.push_back(matched);
    }
  }
  const Word period = read - matched;
  if (matched == 0 || matched < std::min<Word>(period, 256)) {
    const bool is_whole = holds_the_whole_run(log, limit);
    return {is_whole ? ~Word{0} : cursor.time, is_whole};
  }
  Cursor restart(log);
  for (Word n = 0; n <= period; ++n) restart.next();
  return {restart.time, true};
}

// Accesses that are one step apart.
struct Stretch {
  Word first = 0, step = 0, count = 0;
  Word start_time = 0, end_time = 0;
};

std::vector<Stretch> first_stretches(const Log& log, std::size_t most) {
  std::vector<Stretch> stretches;
  RunReader runs(log);
  Word address = 0, time = 0;
  for (Run run{}; runs.next(run);) {
    while (run.count > 0) {
      const bool goes_on =
          !stretches.empty() && (stretches.back().count == 1 || stretches.back().step == run.step);
      if (!goes_on && stretches.size() == most) return stretches;
      if (!goes_on)
        stretches.push_back({.first = address + run.step, .start_time = time + run.gap});
      const Word taken = goes_on ? run.count : 1;
      run.count -= taken, address += taken * run.step, time += taken * run.gap;
      Stretch& last = stretches.back();
      last.step = run.step, last.count += taken, last.end_time = time;
    }
  }
  return stretches;
}

}  // namespace

// The second stretch is like the first, but is neither the next column of a matrix, nor the next
// of evenly spaced rows, nor a thread's next chunk, which would follow without a pause.
std::optional<Sweep> sweep_of_moving_array(const Site& site) {
  Sweep sweep{.parts = {}, .ascends = true};
  for (const Log& log : site.logs) {
    const std::vector<Stretch> found = first_stretches(log, 3);
    if (found.size() < 2) return {};
    const Stretch &first = found[0], &second = found[1];
    const Word shift = second.first - first.first;
    const Word pace = (first.end_time - first.start_time) / first.count;
    if (first.count < 256 || second.count != first.count || second.step != first.step ||
        std::min(shift, -shift) < std::min(first.step, -first.step) ||
        (found.size() == 3 && found[2].first - second.first == shift) ||
        (site.logs.size() > 1 && second.start_time - first.end_time < 16 * pace)) {
      return {};
    }
    sweep.parts.push_back({second.start_time, true});
    sweep.ascends &= first.step < -first.step;
  }
  return sweep;
}

Sweep first_sweep(const Site& site, Word most_accesses) {
  const Candidate plain = ascending_sweep(site, most_accesses, false);
  if (plain.revisited < 1 && site.logs.size() > 1) {
    const Candidate tasks = ascending_sweep(site, most_accesses, true);
    if (tasks.revisited == 1) return tasks.sweep;
  }
  if (plain.revisited >= 0.9) return plain.sweep;
  Sweep sweep;
  for (const Log& log : site.logs)
    sweep.parts.push_back(repeating_part(log, limit_of(site, log, most_accesses)));
  return sweep;
}

}  // namespace spatter::tracer
