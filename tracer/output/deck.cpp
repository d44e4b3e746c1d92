#include "tracer/output/deck.hpp"

#include <sched.h>

#include <algorithm>
#include <span>

#include "tracer/loops/offsets.hpp"

namespace spatter::tracer {
namespace {

Index available_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : CPU_SETSIZE;
}

// In any phase of its line, since threads need not change their lists together.
Index threads_of(const Entry& entry, const Loop& loop) {
  std::set<Word> ids;
  for (const Entry& phase : loop.entries) {
    if (phase.place != entry.place) continue;
    for (const Trail* trail : phase.trails()) {
      for (const Log& log : trail->site->logs) ids.insert(log.record.thread);
    }
  }
  return static_cast<Index>(ids.size());
}

// Only an atomic hook records an update at once. Threads that add without one must keep apart.
// A real time can only be held against a replay on as many threads.
void add_threads(DeckWriter& deck, const Entry& entry, Index threads, bool is_timed) {
  const bool is_atomic = std::ranges::any_of(
      entry.trails(), [](const Trail* trail) { return trail->site->kind == Kind::kUpdate; });
  const bool adds = entry.main_side().kind == Kind::kUpdate;
  if (adds && (is_atomic || threads > 1)) deck.add("adds", is_atomic ? "atomic" : "owned");
  if (threads == 1 ? is_timed || (adds && !is_atomic) : is_timed && threads < available_cpus())
    deck.add("omp-threads", threads);
}

std::string name_of(const Entry& entry) {
  std::string name = entry.place.text();
  if (!entry.place.function.empty()) name += " " + entry.place.function;
  if (entry.is_sample()) name += "; a sample";
  for (const std::string& note : entry.notes) name += "; " + note;
  return name;
}

struct EntryInLoop {
  const Entry* entry;
  const Loop* loop;
};

struct Lists {
  std::vector<Index> main, gather, offsets;
  double sweeps = 0;
};

Lists lists_of(const Entry& entry, Tracker& tracker) {
  Indices main = indices_of(entry.main_side().array, tracker, entry.length,
                            entry.row_marker != nullptr ? entry.row_marker->site : nullptr);
  Lists lists;
  if (entry.has_rows()) lists.offsets = offsets_of(entry, main);
  if (entry.has_two_lists())
    lists.gather = indices_of(entry.gather->array, tracker, entry.length).values;
  lists.main = std::move(main.values);
  lists.sweeps = main.sweeps;
  return lists;
}

void add_rows(DeckWriter& deck, const std::vector<Index>& offsets) {
  const Index bag = offsets[1];
  const auto differs = [&](Index start, Index end) { return end - start != bag; };
  if (offsets.size() == 2 || bag > kLargestBag ||
      std::ranges::adjacent_find(offsets, differs) != offsets.end()) {
    return deck.add("offsets", offsets);
  }
  deck.add("bag", bag);
}

void add_entry(DeckWriter& deck, const Entry& entry, const Loop& loop, const Lists& lists,
               std::optional<double> run_seconds) {
  const Side& main = entry.main_side();
  deck.start_entry(name_of(entry), entry.kernel_name(), 1);
  deck.add_source(entry.place.file, entry.place.line, entry.place.function);
  // The entry also stands for the copies of its loop.
  const double sweeps = lists.sweeps * static_cast<double>(entry.accesses) /
                        static_cast<double>(entry.accesses - entry.accesses_of_copies);
  deck.add_real("weight", sweeps);
  if (run_seconds) {
    deck.add_real("share", entry.seconds / *run_seconds);
    deck.add_real("seconds", entry.seconds / sweeps);
  }
  if (entry.is_sample()) deck.add_true("sample");
  deck.add("type", entry.type());
  if (entry.is_computed) {
    deck.add_true("computed");
  } else {
    deck.add("index", entry.index());
  }
  if (main.shape.width > 1) deck.add("width", static_cast<Index>(main.shape.width));
  if (entry.fields > 1) deck.add("fields", static_cast<Index>(entry.fields));
  add_threads(deck, entry, threads_of(entry, loop), run_seconds.has_value());
  if (entry.has_rows()) add_rows(deck, lists.offsets);
  if (entry.has_two_lists()) deck.add("pattern-gather", lists.gather);
  deck.add(entry.has_two_lists() ? "pattern-scatter" : "pattern", lists.main);
}

}  // namespace

void write_deck(std::ostream& out, DeckFormat format, const std::vector<Loop>& loops,
                std::optional<double> run_seconds, Tracker& tracker) {
  std::vector<EntryInLoop> all;
  for (const Loop& loop : loops) {
    for (const Entry& entry : loop.entries) all.push_back({&entry, &loop});
  }
  DeckWriter deck(out, format);
  // Two at a time, since the lists of all entries together may take gigabytes.
  for (std::span rest = all; !rest.empty();) {
    const auto pair = rest.first(std::min<std::size_t>(2, rest.size()));
    const std::vector<Lists> lists =
        in_parallel(pair, [&](EntryInLoop each) { return lists_of(*each.entry, tracker); });
    for (std::size_t i = 0; i < pair.size(); ++i)
      add_entry(deck, *pair[i].entry, *pair[i].loop, lists[i], run_seconds);
    rest = rest.subspan(pair.size());
  }
  deck.finish();
}

}  // namespace spatter::tracer
