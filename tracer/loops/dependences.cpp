#include "tracer/loops/dependences.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tracer/loops/in_parallel.hpp"

namespace spatter::tracer {
namespace {

constexpr Word kNear = 128;

struct Fit {
  const Site* list = nullptr;
  Word pitch = 0;
  Word base = 0;  ///< the first that was seen
  Word samples = 0;
  Word surprises = 0;  ///< new indices that did not lead to the next element
  Word distance = 0;   ///< from the last sample back to its index, in ticks
};

// A sample is the site's first access after the list has loaded a new value. Two give the pitch,
// and the rest must agree on the base. A few bases are allowed, for arrays that take turns; many
// mean that the list holds only offsets from something else, and near ones that it is merely close
// to the right list, as a neighbour is in a nearly sorted one.
Fit fit(const Log& log, Cursor list, Word size) {
  constexpr Word kSamples = 4096, kMostBases = 4;
  Cursor access(log);
  Fit found;
  Word address = 0, value = 0, idle = 0, repeats_missed = 0, last_base = 0, base_changes = 0;
  std::vector<Word> bases;
  for (Word before = 0; found.samples < kSamples && access.next(); before = access.address) {
    if (access.time > list.log().record.time) break;
    const Word list_address = list.address;
    list.catch_up(access.time);
    if (list.address != list_address && access.address != before + size) ++found.surprises;
    if (list.value == value) {
      // The same index, from another place in the list, must give the same element, unless the
      // arrays have just changed places.
      if (list.address != list_address && found.samples > 1 &&
          std::exchange(address, access.address) != access.address &&
          ++repeats_missed > kMostBases + found.samples / 16) {
        return {};
      }
      if (++idle > format::kWindow) break;
      continue;
    }
    if (list.value == 0) return {};
    if (found.samples == 1) {
      const auto bytes = static_cast<std::int64_t>(access.address - address);
      const auto elements = static_cast<std::int64_t>(list.value - value);
      if (bytes % elements != 0 || bytes / elements <= 0) return {};
      found.pitch = bytes / elements;
    }
    address = access.address, value = list.value, idle = 0;
    found.distance = access.time - list.time;
    const Word base = address - found.pitch * value;
    // Arrays take turns seldom. The buckets of `key % size` change their base at every other key.
    if (std::exchange(last_base, base) != base && ++base_changes > 8 + found.samples / 8) return {};
    if (++found.samples == 1 || std::ranges::find(bases, base) != bases.end()) continue;
    const auto is_near = [&](Word other) {
      return std::min(base - other, other - base) < 16 * found.pitch;
    };
    if (std::ranges::any_of(bases, is_near)) return {};
    bases.push_back(base);
    found.base = bases[0];
    if (bases.size() > kMostBases) return {};
  }
  return found.samples >= 4 * std::max<Word>(1, bases.size()) ? found : Fit{};
}

/// A site, and each list that was being read when it began.
struct Candidates {
  const Site* site;
  std::vector<std::pair<const Site*, Cursor>> lists;
};

std::vector<Fit> best_fits_of(const Candidates& candidates) {
  const Site& site = *candidates.site;
  const Log& log = site.longest_log();
  std::vector<Fit> best;
  // An index is nearly always loaded just before its use, and the other lists are many.
  for (const bool near : {true, false}) {
    for (const auto& [list, cursor] : candidates.lists) {
      if (near != (log.record.first_time - cursor.time < kNear)) continue;
      const Fit found = fit(log, cursor, site.size);
      if (found.pitch < site.size || (!best.empty() && found.samples < best[0].samples)) continue;
      if (!best.empty() && found.samples > best[0].samples) best.clear();
      best.emplace_back(found).list = list;
    }
    if (!best.empty()) break;
  }
  return best;
}

}  // namespace

bool may_be_list(const Site& site) {
  return std::ranges::any_of(site.logs,
                             [](const Log& log) { return log.record.index_changes > 3; });
}

// At the last access that `earlier` made before `log` began, if that was not long before.
std::optional<Cursor> Dependences::cursor_beside(const Log& log, const Site& earlier) {
  const Log* other = earlier.log_of(log.record.thread);
  const Word now = log.record.first_time;
  if (other == nullptr || other == &log || other->record.time <= now) return {};
  if (other->record.first_time > now) {
    const bool was_skipped = began_midway_ && other->record.first_time < format::kWindow;
    return was_skipped ? std::optional(Cursor(*other)) : std::nullopt;
  }
  Cursor& cursor = cursors_.try_emplace(other, *other).first->second;
  if (cursor.time >= now) cursor = Cursor(*other);
  cursor.catch_up(now);
  return now - cursor.time < format::kWindow ? std::optional(cursor) : std::nullopt;
}

// On a structured mesh, the list of any corner fits the accesses of any other, from a shifted base.
// The true base is the one that most sites agree on. Failing that, the list loaded last is taken.
std::vector<std::optional<Indexing>> Dependences::indexings_of(
    const std::vector<const Site*>& sites, const std::vector<const Site*>& lists) {
  // The cursors must move in order, so only the fitting is shared among threads.
  std::vector<Candidates> candidates;
  for (const Site* site : sites) {
    candidates.push_back({site, {}});
    for (const Site* list : lists) {
      if (const auto cursor = cursor_beside(site->longest_log(), *list))
        candidates.back().lists.emplace_back(list, *cursor);
    }
  }
  const std::vector<std::vector<Fit>> best_fits = in_parallel(candidates, best_fits_of);
  std::map<Word, std::set<const Site*>> sites_by_base;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    for (const Fit& found : best_fits[i]) sites_by_base[found.base].insert(sites[i]);
  }
  std::vector<std::optional<Indexing>> indexings(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (best_fits[i].empty()) continue;
    const Fit best = std::ranges::max(best_fits[i], {}, [&](const Fit& found) {
      return std::pair(sites_by_base[found.base].size(), ~found.distance);
    });
    indexings[i] = {best.list, best.pitch, best.surprises > 4};
  }
  return indexings;
}

bool Dependences::writes_back(const Site& write, const Site& read) {
  const Log& log = write.longest_log();
  auto load = write.size == read.size ? cursor_beside(log, read) : std::nullopt;
  if (!load) return false;
  Cursor store(log);
  Word matched = 0, loaded = 0;
  while (matched < 256 && store.next()) {
    load->catch_up(store.time);
    if (load->time == 0 && store.time == log.record.first_time) continue;  // its load was skipped
    if (load->time == loaded || load->address != store.address) return false;
    ++matched, loaded = load->time;
    if (store.time > load->log().record.time) break;
  }
  return matched > 0;
}

}  // namespace spatter::tracer
