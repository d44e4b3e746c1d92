#include "tracer/output/deck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patterns/deck_writer.hpp"

namespace spatter::tracer {
namespace {

template <class Relation>
bool any_pair(const Side& a, const Side& b, Relation related) {
  return std::ranges::any_of(a.array, [&](const Trail* one) {
    return std::ranges::any_of(b.array, [&](const Trail* other) { return related(*one, *other); });
  });
}

bool share_loop(const Side& a, const Side& b) {
  return any_pair(a, b, [](const Trail& x, const Trail& y) { return x.shares_loop_with(y); });
}

bool share_list(const Side& a, const Side& b) {
  return a.length == b.length && a.digest == b.digest;
}

Word row_bytes(const Side& side) { return side.shape.width * side.shape.element_bytes; }

Word list_bytes(const Side* side) {
  return side != nullptr && side->array[0]->indexing ? side->array[0]->indexing->list->size : 0;
}

void absorb(Entry& entry, const Entry& other) {
  entry.accesses += other.accesses;
  entry.sides.insert(entry.sides.end(), other.sides.begin(), other.sides.end());
  entry.notes.insert(other.notes.begin(), other.notes.end());
  if (other.place.file == entry.place.file && other.place.line < entry.place.line)
    entry.place = other.place;
  const Word own = row_bytes(entry.main_side()), others = row_bytes(other.main_side());
  if (own != others)
    entry.notes.insert(fmt::format("an array of {}-byte rows is replayed with {}", others, own));
}

std::vector<Entry> join_fields(const std::vector<Side>& sides) {
  std::vector<const Side*> widest_first;
  widest_first.reserve(sides.size());
  for (const Side& side : sides) widest_first.push_back(&side);
  std::ranges::stable_sort(widest_first, std::greater(),
                           [](const Side* s) { return row_bytes(*s); });

  std::vector<Entry> entries;
  for (const Side* side : widest_first) {
    Entry alone{.sides = {side},
                .accesses = side->accesses,
                .place = side->place,
                .notes = side->shape.notes};
    (side->kind == Kind::kRead ? alone.gather : alone.scatter) = side;
    if (const Word bytes = list_bytes(side); bytes == 1 || bytes == 2)
      alone.notes.insert(fmt::format("{}-byte indices are replayed as i32", bytes));
    const auto same = std::ranges::find_if(entries, [&](const Entry& entry) {
      const Side& other = entry.main_side();
      return other.kind == side->kind && other.shape.width == side->shape.width &&
             entry.fields < kMostFields && share_list(other, *side) && share_loop(other, *side);
    });
    if (same == entries.end()) {
      entries.push_back(alone);
    } else {
      ++same->fields;
      absorb(*same, alone);
    }
  }
  return entries;
}

// The gather that feeds a scatter has the same list, or else one as long with the same rows.
void join_gather(Entry& scatter, std::vector<Entry>& entries, bool same_list) {
  const Side& to = *scatter.scatter;
  const auto gather = std::ranges::find_if(entries, [&](const Entry& entry) {
    if (entry.gather == nullptr || entry.scatter != nullptr) return false;
    const Side& from = *entry.gather;
    const bool alike = same_list ? share_list(from, to) && row_bytes(from) <= 4 * row_bytes(to) &&
                                       row_bytes(to) <= 4 * row_bytes(from)
                                 : from.length == to.length && row_bytes(from) == row_bytes(to);
    return alike && share_loop(from, to);
  });
  if (gather == entries.end()) return;
  absorb(scatter, *gather);
  if (gather->fields != scatter.fields) {
    scatter.notes.insert(
        fmt::format("it reads {} and writes {} of its arrays; the replay has as many on each side",
                    gather->fields, scatter.fields));
    scatter.fields = (gather->fields + scatter.fields + 1) / 2;
  }
  if (any_pair(*gather->gather, to,
               [](const Trail& x, const Trail& y) { return x.addresses.meets(y.addresses); })) {
    scatter.notes.insert("it reads and writes one array, and the replay two");
  }
  scatter.gather = gather->gather;
  gather->gather = nullptr;
}

// As a function gives that was inlined in two places.
bool are_copies(const Entry& a, const Entry& b) {
  const auto same = [](const Side* x, const Side* y) {
    return x == nullptr || y == nullptr
               ? x == y
               : x->kind == y->kind && row_bytes(*x) == row_bytes(*y) && share_list(*x, *y);
  };
  return a.place == b.place && a.fields == b.fields && same(a.gather, b.gather) &&
         same(a.scatter, b.scatter);
}

// Only an atomic hook records an update at once. Threads that add without one must keep apart.
void add_way_to_add(DeckWriter& deck, const Entry& entry) {
  std::set<Word> threads;
  for (const Side* side : entry.sides) {
    for (const Trail* trail : side->array) {
      if (trail->site->kind == Kind::kUpdate) return deck.add("adds", "atomic");
      for (const Log& log : trail->site->logs) threads.insert(log.record.thread);
    }
  }
  if (threads.size() > 1) return deck.add("adds", "owned");
  deck.add("omp-threads", 1);
}

std::string name_of(const Entry& entry) {
  std::string name = entry.place.text();
  if (!entry.place.function.empty()) name += " " + entry.place.function;
  if (entry.is_sample()) name += "; a sample";
  for (const std::string& note : entry.notes) name += "; " + note;
  return name;
}

}  // namespace

bool Entry::has_two_lists() const {
  return gather != nullptr && scatter != nullptr && !share_list(*gather, *scatter);
}

bool Entry::is_sample() const {
  return !main_side().shape.is_whole || (gather != nullptr && !gather->shape.is_whole);
}

std::string Entry::kernel() const {
  if (scatter == nullptr) return gather->bag != 0 ? "GatherSum" : "Gather";
  if (scatter->kind == Kind::kUpdate) return gather != nullptr ? "GSAdd" : "ScatterAdd";
  return gather != nullptr ? "GS" : "Scatter";
}

std::string Entry::type() const { return main_side().shape.element_bytes == 4 ? "f32" : "f64"; }

std::string Entry::index() const {
  const Word bytes = std::max(list_bytes(gather), list_bytes(scatter));
  const Word highest = std::max(main_side().highest, gather != nullptr ? gather->highest : 0);
  return bytes == 0 ? "" : bytes <= 4 && highest <= INT32_MAX ? "i32" : "i64";
}

std::vector<Entry> entries_of(const std::vector<Side>& sides) {
  std::vector<Entry> entries = join_fields(sides);
  for (const bool same_list : {true, false}) {
    for (const Kind kind : {Kind::kUpdate, Kind::kWrite}) {
      for (Entry& entry : entries) {
        if (entry.gather == nullptr && entry.scatter != nullptr && entry.scatter->kind == kind)
          join_gather(entry, entries, same_list);
      }
    }
  }
  std::vector<Entry> distinct;
  for (const Entry& entry : entries) {
    if (entry.gather == nullptr && entry.scatter == nullptr) continue;
    const auto copy = std::ranges::find_if(
        distinct, [&](const Entry& other) { return are_copies(entry, other); });
    if (copy == distinct.end()) {
      distinct.push_back(entry);
    } else {
      absorb(*copy, entry);
    }
  }
  return distinct;
}

void write_deck(std::ostream& out, DeckFormat format, const std::vector<Entry>& entries,
                Tracker& tracker) {
  DeckWriter deck(out, format);
  for (const Entry& entry : entries) {
    const Side& main = entry.main_side();
    deck.start_entry(name_of(entry), entry.kernel(), 1);
    deck.add("type", entry.type());
    if (!entry.index().empty()) deck.add("index", entry.index());
    if (main.shape.width > 1) deck.add("width", static_cast<Index>(main.shape.width));
    if (main.bag != 0) deck.add("bag", static_cast<Index>(main.bag));
    if (entry.fields > 1) deck.add("fields", static_cast<Index>(entry.fields));
    if (main.kind == Kind::kUpdate) add_way_to_add(deck, entry);
    const auto add_list = [&](std::string_view key, const Side& side) {
      deck.add(key, rows_of(side.array, side.place.is_fortran, tracker).indices);
    };
    if (entry.has_two_lists()) add_list("pattern-gather", *entry.gather);
    add_list(entry.has_two_lists() ? "pattern-scatter" : "pattern", main);
  }
  deck.finish();
}

}  // namespace spatter::tracer
