#include "tracer/loops/trail.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace spatter::tracer {
namespace {

constexpr Word kEarlyIterations = 1024;

// Within one loop, two sites alternate every few iterations. Two short loops that an outer loop
// repeats alternate too, but seldom.
bool take_turns(const std::vector<Word>& a, const std::vector<Word>& b) {
  if (a.empty() || b.empty() || a.back() < b.front() || b.back() < a.front()) return false;
  auto i = std::ranges::lower_bound(a, b.front()), j = std::ranges::lower_bound(b, a.front());
  const auto first_i = i, first_j = j;
  std::ptrdiff_t turns = 0;
  for (bool was_a = false; i != a.end() && j != b.end();) {
    const bool is_a = *i < *j;
    ++(is_a ? i : j);
    turns += std::exchange(was_a, is_a) != is_a ? 1 : 0;
  }
  return turns >= 3 && 16 * turns >= std::min(i - first_i, j - first_j);
}

// Where threads cannot be merged by address, they follow one another. The low bits of the list's
// address tell the two ends of an edge apart.
Word order_in_turn(Word thread, Word iteration, Word list_address) {
  return thread << 50 | iteration << 12 | (list_address & 0xFFF);
}

// Under a dynamic schedule, a thread's first climb may run on into its share of the second sweep.
// The arrays may have changed places by then, so a visit that strays yields to one that does not.
// It yields even to its own thread's, which ran that iteration twice, unless the loop often strays.
void merge_threads(std::vector<Visit>& visits, std::size_t threads) {
  const auto rank = [](const Visit& visit) { return std::pair(visit.order, visit.strays); };
  if (!std::ranges::is_sorted(visits, {}, rank)) std::ranges::stable_sort(visits, {}, rank);
  const auto strays = std::ranges::count_if(visits, [](const Visit& each) { return each.strays; });
  const bool strays_ran_on = threads > 1 && 100 * strays < std::ssize(visits);
  Word kept = 0;
  for (const Visit visit : visits) {
    if (kept == 0 || visits[kept - 1].order != visit.order ||
        (visits[kept - 1].thread == visit.thread && !(visit.strays && strays_ran_on)))
      visits[kept++] = visit;
  }
  visits.resize(kept);
}

Word remainder_of(std::int64_t offset, Word pitch) {
  const std::int64_t rest = offset % static_cast<std::int64_t>(pitch);
  return rest < 0 ? rest + pitch : rest;
}

Trail unfollowed(const Site& site, std::optional<Indexing> indexing,
                 const std::map<Word, Word>& starts) {
  Trail trail;
  trail.site = &site;
  trail.indexing = indexing;
  trail.pitch = indexing ? indexing->pitch : 0;
  trail.starts = starts;
  return trail;
}

}  // namespace

class Tracker::Marks {
 public:
  Marks(const Site* marker, Word thread) {
    if (const Log* log = marker != nullptr ? marker->log_of(thread) : nullptr)
      cursor_.emplace(*log);
  }

  std::uint32_t after(Word time) {
    if (!cursor_) return kUnmarked;
    cursor_->catch_up(time);
    const auto next = cursor_->peek();
    return next ? static_cast<std::uint32_t>(next->address) : kUnmarked;
  }

 private:
  std::optional<Cursor> cursor_;
};

std::vector<Word> Trail::early_times(const Log& log, Word most) const {
  const Word per_visit = visits == 0 ? 1 : std::max<Word>(1, (accesses + visits / 2) / visits);
  const auto start = starts.find(log.record.thread), own = held.find(log.record.thread);
  std::vector<Word> early;
  if (own == held.end()) return early;
  Cursor cursor(log);
  if (start != starts.end()) cursor.catch_up(start->second);
  for (Word n = 0; n < own->second && early.size() < most && cursor.next(); ++n) {
    if (n % per_visit == 0) early.push_back(cursor.time);
  }
  return early;
}

bool Trail::shares_loop_with(const Trail& other) const {
  return std::ranges::any_of(times, [&](const auto& own) {
    const auto found = other.times.find(own.first);
    return found != other.times.end() && take_turns(own.second, found->second);
  });
}

const Sweep& Tracker::sweep_of(const Site& site, bool as_list) {
  return sweeps_.of({&site, as_list}, [&] {
    // Equally long lists in different places are more likely the colours of one mesh.
    const auto moving = as_list ? std::nullopt : sweep_of_moving_array(site);
    return moving ? *moving : first_sweep(site, most_indices_);
  });
}

// The sweep is the list's. Each thread has its own base, since it may add into a private copy.
void Tracker::follow_list(Trail& trail, const Log& log, Marks marks, std::vector<Visit>& visits) {
  const Site& list_site = *trail.indexing->list;
  const Log* list_log = list_site.log_of(log.record.thread);
  if (list_log == nullptr) {
    trail.is_whole = false;
    return;
  }
  const Sweep& sweep = sweep_of(list_site, true);
  const auto id = static_cast<std::uint32_t>(log.record.thread);
  const auto thread = static_cast<Word>(list_log - list_site.logs.data());
  const Sweep::Part part = sweep.parts[thread];
  const auto size = static_cast<std::uint32_t>(trail.site->size);
  const Word pitch = trail.pitch, first_visit = visits.size();
  trail.ascends = sweep.ascends;

  Cursor access(log), list(*list_log);
  Word base = 0, order = 0, list_address = 0, iterations = 0;
  Word misses = 0, misses_in_a_row = 0, before_misses = 0, first_miss = 0;
  const auto begin_iteration = [&] {
    trail.list_addresses.add(list_address = list.address);
    order = sweep.ascends ? list.address : order_in_turn(thread, iterations, list.address);
    ++iterations;
  };
  Word& accesses = trail.held[log.record.thread];
  access.catch_up(trail.starts[log.record.thread]);
  while (access.next()) {
    if (access.time >= part.end || visits.size() - first_visit > most_indices_) {
      trail.is_whole &= part.is_whole && access.time >= part.end;
      return;
    }
    list.catch_up(access.time);
    if (list.value == 0 && iterations == 0) continue;
    ++accesses;
    const Word implied_base = access.address - pitch * (list.value - 1);
    if (list.address != list_address) {
      if (iterations == 0) base = implied_base;
      if (trail.origin == 0) trail.origin = base;
      begin_iteration();
      if (implied_base == base) {
        misses_in_a_row = 0;
      } else if (++misses; ++misses_in_a_row == 1) {
        before_misses = visits.size(), first_miss = order;
      } else if (misses_in_a_row == 8) {
        trail.moves.push_back(first_miss);
        return visits.resize(before_misses);
      }
    }
    const auto offset = static_cast<std::int64_t>(access.address - base);
    Visit* last = visits.size() > first_visit ? &visits.back() : nullptr;
    const bool goes_on = last != nullptr && last->order == order && last->bytes < 1 << 30;
    if (goes_on && offset == last->offset + last->bytes) {
      last->bytes += size;
    } else if (goes_on && offset + size == last->offset) {
      last->offset = offset, last->bytes += size;
    } else if (!goes_on || offset != last->offset) {
      visits.push_back(
          {order, offset, size, 0, id, implied_base != base, marks.after(access.time)});
    }
    ++visits.back().accesses;
  }

  // The log stopped first, as when the list's own values repeat. If the site ran once for every
  // index, the list tells the rest.
  const bool in_step = misses == 0 && accesses == iterations && iterations > 0 &&
                       log.record.count == list_log->record.count;
  const bool stopped = log.record.state != State::kLogging;
  trail.is_whole &= part.is_whole;
  while (stopped && list.next() && list.time < part.end) {
    if (!in_step || list.value == 0) {
      trail.is_whole = false;
      return;
    }
    begin_iteration();
    visits.push_back({order, static_cast<std::int64_t>(pitch * (list.value - 1)), size, 1, id,
                      false, marks.after(list.time)});
  }
}

void Tracker::follow_addresses(Trail& trail, const Log& log, Marks marks,
                               std::vector<Visit>& visits) {
  const Sweep& sweep = sweep_of(*trail.site, false);
  const auto id = static_cast<std::uint32_t>(log.record.thread);
  const auto thread = static_cast<Word>(&log - trail.site->logs.data());
  trail.ascends = sweep.ascends;
  trail.is_whole &= sweep.parts[thread].is_whole;
  Cursor access(log);
  for (Word& n = trail.held[log.record.thread];
       access.next() && access.time < sweep.parts[thread].end; ++n) {
    visits.push_back({sweep.ascends ? access.address : order_in_turn(thread, n, 0),
                      static_cast<std::int64_t>(access.address),
                      static_cast<std::uint32_t>(trail.site->size), 1, id, false,
                      marks.after(access.time)});
  }
}

std::vector<Visit> Tracker::follow(Trail& trail, const Site* marker) {
  std::vector<Visit> visits;
  Word kept = 0;
  for (const Log& log : trail.site->logs) kept += log.record.kept;
  visits.reserve(std::min(kept, 2 * most_indices_));
  for (const Log& log : trail.site->logs) {
    if (trail.indexing) {
      follow_list(trail, log, {marker, log.record.thread}, visits);
    } else {
      follow_addresses(trail, log, {marker, log.record.thread}, visits);
    }
  }
  if (trail.ascends) {
    merge_threads(visits, trail.site->logs.size());
    // Such a thread had only run on into the next time step.
    std::erase_if(trail.moves, [&](Word order) {
      return std::ranges::binary_search(visits, order, {}, &Visit::order);
    });
  }
  if (visits.size() > most_indices_) {
    visits.resize(most_indices_);
    trail.is_whole = false;
  }
  if (visits.empty()) return visits;

  std::int64_t start = 0;
  if (trail.indexing) {
    // A loop that runs down a row meets its last element first.
    const Word rest = remainder_of(visits[0].offset, trail.pitch);
    start = rest == 0 ? 0 : static_cast<std::int64_t>(rest - trail.pitch);
  } else {
    start = std::ranges::min(visits, {}, &Visit::offset).offset;
    for (Word i = 0; i < visits.size(); ++i) visits[i].order = i;
  }
  trail.origin += start;
  for (Visit& visit : visits) visit.offset -= start;
  return visits;
}

// Multigrid gives one loop the arrays of each level, and may begin with the coarsest. Empty if the
// first is about as large as any.
std::map<Word, Word> Tracker::starts_of_largest_array(const Trail& trail) {
  struct Start {
    Word time, base;
  };
  constexpr Word kMostArrays = 1024;
  const Site& list_site = *trail.indexing->list;
  std::map<Word, std::vector<Start>> by_thread;
  std::map<Word, Word> lengths;  // by base, on all threads together
  for (const Log& log : trail.site->logs) {
    const Log* list_log = list_site.log_of(log.record.thread);
    if (list_log == nullptr) continue;
    const Word end = sweep_of(list_site, true).parts[list_log - list_site.logs.data()].end;
    std::vector<Start>& own = by_thread[log.record.thread];
    Cursor access(log), list(*list_log);
    while (access.next() && access.time < end && own.size() < kMostArrays) {
      if (!list.catch_up(access.time) || list.value == 0) continue;
      const Word base = access.address - trail.pitch * list.value;
      if (own.empty() || own.back().base != base) own.push_back({access.time, base});
      ++lengths[base];
    }
  }
  std::map<Word, Word> starts;
  for (const auto& [thread, own] : by_thread) {
    const Start* largest = own.data();
    for (const Start& start : own) {
      if (2 * lengths[start.base] > 3 * lengths[largest->base]) largest = &start;
    }
    if (largest != own.data()) starts[thread] = largest->time;
  }
  return starts;
}

std::vector<Visit> Tracker::visits_of(const Trail& trail, const Site* marker) {
  Trail again = unfollowed(*trail.site, trail.indexing, trail.starts);
  return follow(again, marker);
}

Trail Tracker::trail_of(const Site& site, std::optional<Indexing> indexing, Word likeness) {
  Trail trail = by_likeness_.of(likeness, [&] { return new_trail(site, indexing); });
  // Where a loop changes its array is told in its own times.
  if (!trail.moves.empty() && trail.site != &site) trail = new_trail(site, indexing);
  trail.likeness = trail.moves.empty() ? likeness : mixed(likeness, site.address);
  const Word shift = site.logs[0].record.opening[0] - trail.site->logs[0].record.opening[0];
  trail.site = &site;
  if (trail.indexing) trail.indexing = indexing;
  trail.origin += shift, trail.addresses.low += shift, trail.addresses.high += shift;
  for (const Log& log : site.logs) {
    if (trail.held.contains(log.record.thread))
      trail.times[log.record.thread] = trail.early_times(log, kEarlyIterations);
  }
  return trail;
}

Trail Tracker::new_trail(const Site& site, std::optional<Indexing> indexing) {
  Trail trail = unfollowed(site, indexing, {});
  std::vector<Visit> visits = follow(trail);
  const auto starts = trail.moves.empty() ? std::map<Word, Word>() : starts_of_largest_array(trail);
  if (!starts.empty()) {
    const std::vector<Word> moves = trail.moves;
    trail = unfollowed(site, indexing, starts);
    visits = follow(trail);
    trail.moves = moves;
  }
  // As when the site did not run during the list's first sweep.
  if (indexing && visits.size() < 4) return new_trail(site, std::nullopt);

  for (const Visit& visit : visits) {
    if (indexing || trail.pitch == site.size) break;
    if (trail.pitch == 0 || visit.offset % trail.pitch != 0)
      trail.pitch = std::gcd<Word, Word>(trail.pitch, visit.offset);
  }
  if (trail.pitch == 0) trail.pitch = site.size;
  Steps steps(site.size);
  for (const Visit& visit : visits) {
    steps.add(trail.origin + visit.offset, visit.bytes / site.size, site.size);
    trail.digest = mixed(trail.digest, visit.offset);
    trail.accesses += visit.accesses;
    const Word first = indexing ? remainder_of(visit.offset, trail.pitch) : 0;
    trail.member.add(first);
    trail.member.add(std::min(first + visit.bytes, trail.pitch) - 1);
  }
  trail.addresses = {steps.span().low, steps.span().high + site.size - 1};
  trail.visits = visits.size();
  trail.stays = steps.ever_stays();
  trail.is_strided = steps.is_strided();
  return trail;
}

}  // namespace spatter::tracer
