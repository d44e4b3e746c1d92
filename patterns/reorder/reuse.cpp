#include "patterns/reorder/reuse.hpp"

#include <bit>
#include <utility>

#include "patterns/reorder/numbering.hpp"
#include "patterns/reorder/reorder.hpp"

namespace spatter {
namespace {

// Such a row counts as one large unit: what it shares with its neighbours is little or nothing.
bool is_one_unit(Index row_bytes, Index unit) {
  return row_bytes % unit == 0 || row_bytes > 8 * unit;
}

// The units that the accesses touch, in turn.
std::vector<Index> units_of(std::vector<Index> rows, Index row_bytes, Index unit) {
  if (is_one_unit(row_bytes, unit)) return rows;
  const int bits = std::countr_zero(static_cast<std::uint64_t>(unit));
  if (unit % row_bytes == 0) {
    for (Index& row : rows) row = row * row_bytes >> bits;
    return rows;
  }
  std::vector<Index> units;
  for (const Index row : rows) {
    for (Index at = row * row_bytes >> bits; at <= ((row + 1) * row_bytes - 1) >> bits; ++at)
      units.push_back(at);
  }
  return units;
}

// The cache holds all that was touched since the time `oldest`. So a touch hits if its unit's last
// was no earlier, and no distance need be counted. Returns the misses of the last lap.
Index count_misses(const Numbering& touches, int laps, double room, double streamed) {
  const Index length = std::ssize(touches.numbers);
  std::vector<std::uint32_t> last_touch(touches.values.size());  // times begin at 1
  std::vector<std::uint8_t> is_latest(laps * length + 1);
  Index oldest = 1;
  Index held = 0;
  Index misses = 0;
  for (Index lap = 0, now = 1; lap < laps; ++lap) {
    misses = 0;
    for (Index at = 0; at < length; ++at, ++now) {
      __builtin_prefetch(&last_touch[touches.numbers[std::min(at + 32, length - 1)]]);
      const Index before = std::exchange(last_touch[touches.numbers[at]], now);
      if (before >= oldest) {
        is_latest[before] = 0;
      } else {
        ++misses;
        ++held;
      }
      is_latest[now] = 1;
      while (oldest <= now &&
             static_cast<double>(held) + streamed * static_cast<double>(now - oldest) > room)
        held -= is_latest[oldest++];
    }
  }
  return misses;
}

}  // namespace

std::vector<Index> rows_reached(const Side& side, Index count, Index accesses, Index first) {
  const IndexList list = resolved_indices(side);
  const Bases bases = bases_of(side, count);
  std::vector<Index> rows;
  rows.reserve(accesses);
  for (Index repeat = first / list.size(), at = first % list.size(); std::ssize(rows) < accesses;
       ++repeat, at = 0) {
    const Index base = bases.at(repeat);
    const Index left = accesses - std::ssize(rows);
    for (const Index index : list.values().subspan(at, std::min(list.size() - at, left)))
      rows.push_back(base + index);
  }
  return rows;
}

// Each indexed array has an equal share of the cache.
Reuse reuse_in(const Pattern& pattern, const LruCache& cache, double streamed_bytes) {
  const Index own = ceil_div(pattern.elements(), cache.instances);
  const Index accesses = std::min(own, std::max(pattern.length, kMostReplayedAccesses));
  const Index row_bytes = pattern.shape.row_bytes();
  const int arrays = pattern.shape.fields * (pattern.gather && pattern.scatter ? 2 : 1);
  const auto unit_bytes = static_cast<double>(
      arrays * (is_one_unit(row_bytes, cache.unit) ? round_up(row_bytes, cache.unit) : cache.unit));
  const auto of_part = [&](const Side& side, Index first) {
    const Numbering touches = number_by_first_use(
        units_of(rows_reached(side, pattern.count, accesses, first), row_bytes, cache.unit));
    const auto count = static_cast<double>(touches.numbers.size());
    const double streamed = streamed_bytes * static_cast<double>(accesses) / count;
    const auto misses = static_cast<double>(
        count_misses(touches, accesses == own ? 2 : 1,
                     static_cast<double>(cache.bytes) / unit_bytes, streamed / unit_bytes));
    return Reuse{1 - misses / count, misses * unit_bytes / static_cast<double>(accesses)};
  };
  // Threads that each play the whole list are alike, and those that split it may not be.
  const int parts = pattern.count < cache.instances && accesses == own ? cache.instances : 1;
  const auto of_side = [&](const Side& side) {
    Reuse mean{0, 0};
    for (int part = 0; part < parts; ++part) {
      const Reuse reuse = of_part(side, std::min(part * own, pattern.elements() - own));
      mean = {mean.hit_share + reuse.hit_share / parts,
              mean.missed_bytes + reuse.missed_bytes / parts};
    }
    return mean;
  };
  const Reuse first = of_side(pattern.gather ? *pattern.gather : *pattern.scatter);
  if (!pattern.gather || !pattern.scatter || has_equal_sides(pattern)) return first;
  const Reuse second = of_side(*pattern.scatter);
  return {(first.hit_share + second.hit_share) / 2, (first.missed_bytes + second.missed_bytes) / 2};
}

}  // namespace spatter
