#include "tracer/loops/sweep.hpp"

#include <algorithm>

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

// Each thread climbs until it first steps back. That is a sweep if what follows visits the same
// addresses again, on any thread.
std::optional<Sweep> ascending_sweep(const Site& site, Word most_accesses) {
  Sweep sweep{.parts = {}, .ascends = true};
  std::vector<Word> visited, following;
  for (const Log& log : site.logs) {
    const Word limit = limit_of(site, log, most_accesses);
    Cursor cursor(log);
    Word highest = 0, time = 0;
    bool steps_back = false;
    for (Word n = 0; n < limit && !steps_back && cursor.next(); ++n) {
      steps_back = cursor.address < highest;
      if (cursor.address > highest) visited.push_back(highest = cursor.address);
      time = cursor.time;
    }
    const bool ends_with_run = !steps_back && holds_the_whole_run(log, limit);
    sweep.parts.push_back({ends_with_run ? ~Word{0} : time, steps_back || ends_with_run});
    for (Word n = 0; steps_back && n < kWindow; ++n) {
      following.push_back(cursor.address);
      if (!cursor.next()) break;
    }
  }
  if (!std::ranges::is_sorted(visited)) std::ranges::stable_sort(visited);
  const auto again = static_cast<Word>(std::ranges::count_if(
      following, [&](Word address) { return std::ranges::binary_search(visited, address); }));
  // A few random addresses climb too.
  const bool is_long = visited.size() >= 8 * site.logs.size() || following.empty();
  return is_long && again * 10 >= following.size() * 9 ? std::optional(sweep) : std::nullopt;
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
  if (auto sweep = ascending_sweep(site, most_accesses)) return *sweep;
  Sweep sweep;
  for (const Log& log : site.logs)
    sweep.parts.push_back(repeating_part(log, limit_of(site, log, most_accesses)));
  return sweep;
}

}  // namespace spatter::tracer
