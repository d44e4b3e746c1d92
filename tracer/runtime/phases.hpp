#pragma once

#include "tracer/runtime/sites.hpp"

// A loop may sweep one index list again and again, and later another. Each list is a phase, with
// sites and logs of its own. Once a list has been read twice it leads its loop: its window closes
// around it, and an access outside moves all the loop's logs to another phase.
namespace spatter::tracer::format {
namespace {

/// The last takes all further lists.
constexpr Word kMostPhases = 8;

// What all threads have read of a list.
Range extent_of(const Site& site) {
  Word low = ~Word{0}, high = 0;
  for (Offset at = __atomic_load_n(&site.logs, __ATOMIC_ACQUIRE); at != 0;) {
    const Log& log = *record_at<Log>(at);
    if (log.highest != 0 && log.lowest < low) low = log.lowest;
    if (log.highest > high) high = log.highest;
    at = log.next;
  }
  return high == 0 ? Range{} : Range{low, high + 1 - low};
}

// The loop's sites began with the list or in the first half of its sweep, and ran in the second.
void take_lead(const Timeline& timeline, Log& list) {
  const Word middle = list.first_time + (list.time - list.first_time) / 2;
  list.leads = true;
  list.next_in_loop = &list;
  for (Log* log = timeline.logs; log != nullptr; log = log->next_of_thread) {
    if (log->next_in_loop != nullptr || log->first_time + 16 < list.first_time ||
        log->first_time > middle || log->time < middle) {
      continue;
    }
    log->next_in_loop = list.next_in_loop;
    list.next_in_loop = log;
  }
}

// Under a dynamic schedule, few threads come back to their own first address.
[[gnu::always_inline]] inline bool wraps(const Log& log, Word address) {
  return !log.has_wrapped && log.kept >= 16 &&
         (address == log.opening[0] || (address < log.address && log.site->has_wrapped != 0));
}

void note_wrap(const Timeline& timeline, Log& log) {
  log.has_wrapped = true;
  const bool is_list = log.index_changes >= log.kept / 4 && log.turns <= log.kept / 4;
  if (!is_list) return;
  log.site->has_wrapped = 1;
  if (log.next_in_loop == nullptr) take_lead(timeline, log);
  if (!log.leads) return;
  log.window = extent_of(*log.site);
  log.usual_step = log.step, log.growth = log.window.bytes;
}

Log* log_in_phase(const Thread& thread, Word key, Word phase) {
  Log* log = thread.logs[bucket_of(key)];
  while (log != nullptr && (log->key != key || log->site->phase != phase))
    log = log->next_in_bucket;
  return log;
}

void bring_to_front(Thread& thread, Log& log) {
  Log** link = &thread.logs[bucket_of(log.key)];
  while (*link != &log) link = &(*link)->next_in_bucket;
  *link = log.next_in_bucket;
  push(thread.logs[bucket_of(log.key)], log.next_in_bucket, &log);
}

// Returns the list's log in that phase, or null if there is no room for one.
Log* enter_phase(Thread& thread, const Log& from, Word phase) {
  if (Log* list = log_in_phase(thread, from.key, phase)) {
    for (Log* log = list->next_in_loop; log != list; log = log->next_in_loop)
      bring_to_front(thread, *log);
    bring_to_front(thread, *list);
    return list;
  }
  const auto copy = [&](const Log& old) {
    return add_log(thread, old.key, phase, old.site->size, old.site->kind);
  };
  Log* list = copy(from);
  if (list == nullptr) return nullptr;
  list->next_in_loop = list;
  list->leads = phase + 1 < kMostPhases;
  for (const Log* old = from.next_in_loop; old != &from; old = old->next_in_loop) {
    Log* log = copy(*old);
    if (log == nullptr) break;
    log->next_in_loop = list->next_in_loop;
    list->next_in_loop = log;
  }
  return list;
}

// A loop that changes its list every few indices is reading the rows of one larger structure.
bool flits(const Thread& thread, Word key) {
  Word accesses = 0, departures = 0;
  for (const Log* log = thread.logs[bucket_of(key)]; log != nullptr; log = log->next_in_bucket) {
    if (log->key == key) accesses += log->count, departures += log->departures;
  }
  return departures > kMostPhases && accesses < 256 * departures;
}

// The list that leads a loop is about to read `address`, which is outside its window.
void change_phase(Thread& thread, Log& from, Word address) {
  const Word past = address - from.highest;
  if (from.has_wrapped && past <= from.usual_step && past <= from.growth) {
    from.highest = address, from.growth -= past;
    from.window.bytes = address + 1 - from.window.low;
    return;
  }
  const Site *newest = from.site, *home = nullptr;
  Word gap_low = 0, gap_end = ~Word{0};  // between the known lists
  for (const Site* site = __atomic_load_n(&sites[bucket_of(from.key)], __ATOMIC_ACQUIRE);
       site != nullptr; site = site->next_in_bucket) {
    if (site->key != from.key) continue;
    if (site->phase > newest->phase) newest = site;
    const Range extent = extent_of(*site);
    const Word end = extent.low + extent.bytes;
    if (extent.holds(address)) home = site;
    if (site->has_wrapped != 0 && end <= address && end > gap_low) gap_low = end;
    if (site->has_wrapped != 0 && extent.low > address && extent.low < gap_end)
      gap_end = extent.low;
  }
  // Another thread may have begun its share of the new list already.
  const bool joins =
      newest->phase + 1 == kMostPhases || log_in_phase(thread, from.key, newest->phase) == nullptr;
  ++from.departures;
  const Word phase = flits(thread, from.key) ? kMostPhases - 1
                     : home != nullptr       ? home->phase
                                             : newest->phase + (joins ? 0 : 1);
  Log* list = enter_phase(thread, from, phase);
  if (list == nullptr) {
    from.window = kEverywhere;
  } else if (!list->leads) {
    list->window = kEverywhere;
  } else {
    const Range extent = extent_of(*list->site);
    const bool is_known = list->has_wrapped && extent.holds(address);
    list->window = is_known ? extent : Range{gap_low, gap_end - gap_low};
  }
}

}  // namespace
}  // namespace spatter::tracer::format
