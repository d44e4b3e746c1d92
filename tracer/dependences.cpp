#include "tracer/dependences.hpp"

#include <algorithm>

namespace spatter::tracer {
namespace {

// The log of `earlier` on the same thread, if it was being written soon after `log` began.
const Log* log_beside(const Log& log, const Site& earlier) {
  const Log* other = earlier.log_of(log.record.thread);
  const bool beside = other != nullptr && other->record.first_time < log.record.first_time &&
                      log.record.first_time < other->record.time;
  return beside ? other : nullptr;
}

struct Fit {
  Word pitch = 0;
  Word samples = 0;
  Word surprises = 0;  ///< new indices that did not lead to the next element
};

// A sample is the site's first access after the list has loaded a new value. Two give the pitch,
// and the rest must agree on the base. A few bases are allowed, for arrays that take turns; many
// mean that the list holds only offsets from something else.
Fit fit(const Log& log, const Log& list_log, Word size) {
  constexpr Word kSamples = 4096, kMostBases = 4;
  Cursor access(log), list(list_log);
  Fit found;
  Word address = 0, value = 0, idle = 0;
  std::vector<Word> bases;
  for (Word before = 0; found.samples < kSamples && access.next(); before = access.address) {
    if (access.time > list_log.record.time) break;
    const Word list_address = list.address;
    list.catch_up(access.time);
    if (list.address != list_address && access.address != before + size) ++found.surprises;
    if (list.value == value) {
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
    const Word base = address - found.pitch * value;
    if (++found.samples == 1 || std::ranges::find(bases, base) != bases.end()) continue;
    bases.push_back(base);
    if (bases.size() > kMostBases) return {};
  }
  return found.samples >= 4 * std::max<Word>(1, bases.size()) ? found : Fit{};
}

}  // namespace

bool may_be_list(const Site& site) {
  return std::ranges::any_of(site.logs,
                             [](const Log& log) { return log.record.index_changes > 3; });
}

std::optional<Indexing> indexing_of(const Site& site, const std::vector<const Site*>& lists) {
  const Log& log = site.longest_log();
  std::optional<Indexing> best;
  std::pair<Word, Word> best_rank;
  for (const Site* list : lists) {
    const Log* list_log = log_beside(log, *list);
    if (list_log == nullptr) continue;
    const Fit found = fit(log, *list_log, site.size);
    // Of two lists that fit equally, the one that was loaded later is the nearer.
    const std::pair rank(found.samples, list_log->record.first_time);
    if (found.pitch >= site.size && rank > best_rank)
      best = {list, found.pitch, found.surprises > 4}, best_rank = rank;
  }
  return best;
}

bool writes_back(const Site& write, const Site& read) {
  const Log& log = write.longest_log();
  const Log* read_log = write.size == read.size ? log_beside(log, read) : nullptr;
  if (read_log == nullptr) return false;
  Cursor store(log), load(*read_log);
  for (int n = 0; n < 256 && store.next(); ++n) {
    if (!load.catch_up(store.time) || load.address != store.address) return false;
    if (store.time > read_log->record.time) break;
  }
  return true;
}

}  // namespace spatter::tracer
