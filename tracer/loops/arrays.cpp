#include "tracer/loops/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "patterns/shape.hpp"

namespace spatter::tracer {
namespace {

// Copies of one line that split a list between them: the main thread's inlined copy and the other
// threads', or an unrolled loop and its remainder.
bool split_list(const Trail& a, const Trail& b) {
  if (!a.indexing || !a.ascends || a.place != b.place || a.origin != b.origin) return false;
  const Span reach{a.list_addresses.low - 64, a.list_addresses.high + 64};
  const bool share_thread =
      std::ranges::any_of(a.times, [&](const auto& own) { return b.times.contains(own.first); });
  return reach.meets(b.list_addresses) &&
         !(share_thread && a.list_addresses.meets(b.list_addresses));
}

bool share_array(const Trail& a, const Trail& b) {
  if (a.pitch != b.pitch || a.ascends != b.ascends ||
      a.indexing.has_value() != b.indexing.has_value()) {
    return false;
  }
  if (split_list(a, b)) return true;
  const bool share_stream = a.indexing ? a.list_addresses.meets(b.list_addresses)
                                       : a.digest == b.digest || (a.is_strided && a.ascends);
  return share_stream && a.addresses.meets(b.addresses) && a.shares_loop_with(b);
}

Word origin_of(const Array& array) { return std::ranges::min(array, {}, &Trail::origin)->origin; }

// The narrowest row that holds the members in use, and that divides the structure, so that the
// replay's addresses are the program's.
void choose_shape(const Array& array, Rows& rows) {
  const Word pitch = array[0]->pitch, origin = origin_of(array);
  std::vector<Span> members;
  for (const Trail* trail : array) {
    const Word first = (trail->origin - origin) % pitch;
    members.push_back({first + trail->member.low, first + trail->member.high});
    const Word size = trail->site->size;
    if (size % 8 != 0 || first % 8 != 0 || pitch % 8 != 0) rows.element_bytes = 4;
    if (size % 4 != 0) rows.notes.insert(fmt::format("{}-byte elements are replayed as f32", size));
  }
  std::ranges::sort(members, {}, &Span::low);
  Word used = 0, end = 0;
  for (const Span& member : members) {
    if (member.high >= end) used += member.high + 1 - std::max(end, member.low);
    end = std::max(end, member.high + 1);
  }
  const Word element = rows.element_bytes;
  for (Word row = (std::min(end, pitch) + element - 1) / element * element;
       row < 2 * used && row <= kLargestWidth * element; row += element) {
    if (pitch % row != 0) continue;
    rows.width = row / element;
    if (used < row) rows.notes.insert(fmt::format("it uses {} of a row's {} bytes", used, row));
    return;
  }
}

struct Cell {
  Word order;
  std::int64_t index;
  std::uint32_t mark, thread;

  bool operator<(const Cell& other) const {
    return order != other.order ? order < other.order : index < other.index;
  }
  bool operator==(const Cell& other) const { return order == other.order && index == other.index; }
};

std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

std::vector<Cell> cells_of(const std::vector<Visit>& visits, std::int64_t shift,
                           std::int64_t row_bytes, Word most) {
  std::vector<Cell> cells;
  cells.reserve(visits.size());
  for (const Visit& visit : visits) {
    const std::int64_t start = visit.offset + shift;
    for (std::int64_t index = floor_div(start, row_bytes);
         index * row_bytes < start + visit.bytes && cells.size() <= most; ++index) {
      cells.push_back({visit.order, index, visit.mark, visit.thread});
    }
  }
  if (!std::is_sorted(cells.begin(), cells.end())) std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

Steps steps_of(const std::vector<Cell>& cells, Word row_bytes) {
  Steps steps(row_bytes);
  for (const Cell& cell : cells) steps.add(cell.index * row_bytes);
  return steps;
}

// A list that is nearly in order is still a gather.
bool is_contiguous(const Steps& steps, bool has_list) {
  return has_list ? steps.only_slides(1000) : steps.is_contiguous();
}

// It climbs without a list, by uneven steps that skip few cache lines.
bool is_masked(const Trail& trail) {
  return !trail.is_strided && !trail.stays &&
         trail.addresses.high - trail.addresses.low < kLineBytes * trail.visits;
}

// Between them they touch nearly every element, and each only once.
bool fill_array(const Array& branches, Tracker& tracker) {
  const Word size = branches[0]->site->size;
  Span span;
  Word visits = 0;
  for (const Trail* trail : branches) {
    span.add(trail->addresses.low), span.add(trail->addresses.high);
    visits += trail->visits;
  }
  const Word elements = (span.high - span.low) / size + 1;
  if (visits * 10 < elements * 9 || visits > elements) return false;
  std::vector<bool> touched(elements);
  for (const Trail* trail : branches) {
    for (const Visit& visit : tracker.visits_of(*trail)) {
      auto element = touched[(trail->origin + visit.offset - span.low) / size];
      if (element) return false;
      element = true;
    }
  }
  return true;
}

}  // namespace

void drop_contiguous_branches(std::vector<Trail>& trails, Tracker& tracker) {
  const auto climbs = [](const Trail& trail) { return !trail.indexing && trail.ascends; };
  std::set<const Site*> dropped;
  for (const Trail& trail : trails) {
    if (!climbs(trail) || dropped.contains(trail.site)) continue;
    Array branches = {&trail};
    for (const Trail& other : trails) {
      if (&other != &trail && climbs(other) && other.site->kind == trail.site->kind &&
          other.site->size == trail.site->size && other.addresses.meets(trail.addresses) &&
          other.shares_loop_with(trail)) {
        branches.push_back(&other);
      }
    }
    if (is_masked(trail)) dropped.insert(trail.site);
    if (branches.size() == 1 || !fill_array(branches, tracker)) continue;
    for (const Trail* branch : branches) dropped.insert(branch->site);
  }
  std::erase_if(trails, [&](const Trail& trail) { return dropped.contains(trail.site); });
}

std::vector<Array> arrays_of(const std::vector<Trail>& trails) {
  std::vector<Array> arrays;
  for (const Trail& trail : trails) {
    Array joined;
    std::erase_if(arrays, [&](const Array& array) {
      const bool shared = std::ranges::any_of(
          array, [&](const Trail* other) { return share_array(trail, *other); });
      if (shared) joined.insert(joined.end(), array.begin(), array.end());
      return shared;
    });
    joined.push_back(&trail);
    arrays.push_back(std::move(joined));
  }
  return arrays;
}

Word likeness_of(const Array& array) {
  Word likeness = array[0]->place.is_fortran ? 1 : 0;
  for (const Trail* trail : array)
    likeness = mixed(mixed(likeness, trail->likeness), trail->origin - origin_of(array));
  return likeness;
}

Indices indices_of(const Array& array, Tracker& tracker, Word most, const Site* marker) {
  Indices indices;
  Rows& rows = indices.rows;
  choose_shape(array, rows);
  const auto row_bytes = static_cast<std::int64_t>(rows.row_bytes());
  const Word origin = origin_of(array);

  const bool has_list = array[0]->indexing.has_value();
  bool each_is_contiguous = true;  // as the points of a stencil are
  // An element that several sites touch in one iteration counts once.
  std::vector<Cell> cells;
  std::vector<Visit> busiest;
  Word its_accesses = 0;
  std::set<std::tuple<Word, Word, bool>> done;
  for (const Trail* trail : array) {
    const auto shift = static_cast<std::int64_t>(trail->origin - origin);
    const auto row_of = [&](Word byte) { return (shift + byte) / row_bytes; };
    const bool is_in_one_row =
        trail->pitch % row_bytes == 0 && row_of(trail->member.low) == row_of(trail->member.high);
    if (!done.emplace(trail->likeness, is_in_one_row ? row_of(trail->member.low) : shift,
                      is_in_one_row)
             .second)
      continue;
    std::vector<Visit> visits = tracker.visits_of(*trail, marker);
    std::vector<Cell> own = cells_of(visits, shift, row_bytes, most);
    if (const Word all = trail->site->count + trail->site->skipped; all > its_accesses)
      its_accesses = all, busiest = std::move(visits);
    visits = {};
    each_is_contiguous = each_is_contiguous && is_contiguous(steps_of(own, row_bytes), has_list);
    if (!cells.empty()) {
      std::vector<Cell> both;
      both.reserve(cells.size() + own.size());
      std::set_union(cells.begin(), cells.end(), own.begin(), own.end(), std::back_inserter(both));
      own = std::move(both);
    }
    cells = std::move(own);
    if (!trail->moves.empty())
      rows.notes.insert("the largest of several arrays that this loop is given");
    rows.is_whole &= trail->is_whole && cells.size() <= most;
    cells.resize(std::min<Word>(cells.size(), most));
  }
  if (cells.empty()) return indices;
  Word held = 0;
  for (const Visit& visit : busiest) held += visit.order <= cells.back().order ? visit.accesses : 0;
  indices.sweeps = static_cast<double>(its_accesses) / static_cast<double>(std::max<Word>(held, 1));

  const std::int64_t lowest = std::ranges::min(cells, {}, &Cell::index).index;
  const auto first_row =
      static_cast<std::int64_t>(has_list && array[0]->place.is_fortran ? array[0]->pitch : 0);
  const std::int64_t start = std::min(lowest, first_row / row_bytes);
  busiest = {};
  rows.length = cells.size();
  indices.values.reserve(cells.size());
  indices.marks.reserve(cells.size());
  indices.threads.reserve(cells.size());
  auto length = rows.lengths.end();
  for (const Cell& cell : cells) {
    if (length == rows.lengths.end() || length->first != cell.thread)
      length = rows.lengths.try_emplace(cell.thread).first;
    ++length->second;
    const Word index = indices.values.emplace_back(cell.index - start);
    rows.highest = std::max(rows.highest, index);
    rows.digest = mixed(rows.digest, index);
    indices.marks.push_back(cell.mark);
    indices.threads.push_back(cell.thread);
  }
  const Steps steps = steps_of(cells, row_bytes);
  rows.is_contiguous = each_is_contiguous || is_contiguous(steps, has_list);
  rows.is_strided = has_list ? steps.is_strided() : array[0]->is_strided;
  return indices;
}

}  // namespace spatter::tracer
