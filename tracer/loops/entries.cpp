#include "tracer/loops/entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "patterns/shape.hpp"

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

Word row_bytes(const Side& side) { return side.shape.row_bytes(); }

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
    const bool alike =
        same_list ? share_list(from, to) && row_bytes(from) <= 4 * row_bytes(to) &&
                        row_bytes(to) <= 4 * row_bytes(from)
                  : from.shape.length == to.shape.length && row_bytes(from) == row_bytes(to);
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

Kernel kernel_of(const Entry& entry) {
  if (entry.scatter == nullptr) return Kernel::kGather;
  const bool gathers = entry.gather != nullptr;
  if (entry.scatter->kind == Kind::kUpdate) return gathers ? Kernel::kGSAdd : Kernel::kScatterAdd;
  return gathers ? Kernel::kGS : Kernel::kScatter;
}

}  // namespace

bool share_list(const Side& a, const Side& b) {
  return a.shape.length == b.shape.length && a.shape.digest == b.shape.digest;
}

const Trail& Entry::leader() const {
  return *std::ranges::max(main_side().array, {}, &Trail::visits);
}

double Entry::iterations() const {
  return static_cast<double>(leader().site->count) * static_cast<double>(leader().visits) /
         static_cast<double>(std::max<Word>(1, leader().accesses));
}

std::vector<const Trail*> Entry::trails() const {
  std::vector<const Trail*> all;
  for (const Side* side : sides) all.insert(all.end(), side->array.begin(), side->array.end());
  return all;
}

bool Entry::has_rows() const {
  return kernel == Kernel::kGatherSum || kernel == Kernel::kSpMV || kernel == Kernel::kGatherChain;
}

bool Entry::has_two_lists() const {
  return gather != nullptr && scatter != nullptr && !share_list(*gather, *scatter);
}

bool Entry::is_sample() const {
  return length < main_side().shape.length || !main_side().shape.is_whole ||
         (gather != nullptr && !gather->shape.is_whole);
}

std::string Entry::kernel_name() const {
  constexpr std::array kNames = {"Gather",     "GatherSum", "SpMV", "GatherChain", "Scatter",
                                 "ScatterAdd", "Count",     "GS",   "GSAdd"};
  return kNames.at(static_cast<std::size_t>(kernel));
}

std::string Entry::type() const { return main_side().shape.element_bytes == 4 ? "f32" : "f64"; }

std::string Entry::index() const {
  const Word bytes = std::max(list_bytes(gather), list_bytes(scatter));
  const Word highest =
      std::max(main_side().shape.highest, gather != nullptr ? gather->shape.highest : 0);
  return is_computed ? "" : bytes <= 4 && highest <= INT32_MAX ? "i32" : "i64";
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
  for (Entry& entry : entries) {
    if (entry.gather == nullptr && entry.scatter == nullptr) continue;
    entry.kernel = kernel_of(entry);
    entry.is_computed = list_bytes(entry.gather) == 0 && list_bytes(entry.scatter) == 0;
    entry.length = entry.main_side().shape.length;
    const auto copy = std::ranges::find_if(
        distinct, [&](const Entry& other) { return are_copies(entry, other); });
    if (copy == distinct.end()) {
      distinct.push_back(entry);
    } else {
      absorb(*copy, entry);
      copy->accesses_of_copies += entry.accesses;
    }
  }
  return distinct;
}

}  // namespace spatter::tracer
