#include "patterns/traffic.hpp"

#include <bit>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "patterns/number.hpp"

namespace spatter {
namespace {

constexpr Index kWord = 8;
constexpr Index kMostProgressions = Index{1} << 21;

// The groups residue + step x k, for k in [first, end).
struct Progression {
  Index residue;
  Index first;
  Index end;
};

// After `period` repeats the whole pattern has moved by a whole number of groups. So each element
// of the first `period` repeats starts an arithmetic progression, and the cost is free of `count`.
Index count_by_progressions(std::span<const Index> indices, const Bases& bases, Index count,
                            Index group, Index period) {
  const Index step = period < count ? (bases.at(period) - bases.at(0)) / group : 0;
  const Index modulus = std::max<Index>(std::abs(step), 1);
  std::vector<Progression> runs;
  for (Index repeat = 0; repeat < period; ++repeat) {
    const Index terms = step == 0 ? 1 : ceil_div(count - repeat, period);
    const Index base = bases.at(step < 0 ? repeat + (terms - 1) * period : repeat);
    for (const Index index : indices) {
      const Index start = (base + index) / group;
      runs.push_back({start % modulus, start / modulus, start / modulus + terms});
    }
  }
  std::ranges::sort(runs, {}, [](const Progression& p) { return std::tie(p.residue, p.first); });
  Index total = 0;
  Progression covered{-1, 0, 0};
  for (const Progression& run : runs) {
    if (run.residue != covered.residue) covered = {run.residue, run.first, run.first};
    total += std::max<Index>(0, run.end - std::max(run.first, covered.end));
    covered.end = std::max(covered.end, run.end);
  }
  return total;
}

Index count_by_marking(std::span<const Index> indices, const Bases& bases, Index count, Index group,
                       Index extent) {
  const int bits = std::countr_zero(static_cast<std::uint64_t>(group));
  std::vector<std::uint64_t> seen(ceil_div(ceil_div(extent, group), 64));
  for (Index repeat = 0; repeat < count; ++repeat) {
    const Index base = bases.at(repeat);
    for (const Index index : indices) {
      const Index touched = (base + index) >> bits;
      seen[touched >> 6] |= std::uint64_t{1} << (touched & 63);
    }
  }
  Index total = 0;
  for (const std::uint64_t word : seen) total += std::popcount(word);
  return total;
}

// Bytes read from the lists and tables of a pattern, in whole units.
Index list_bytes(const Pattern& pattern, Index unit) {
  Index total = 0;
  for (const auto* side : {&pattern.gather, &pattern.scatter}) {
    if (!*side) continue;
    total += round_up(pattern.length * kWord, unit);
    if (const IndexList& inner = (*side)->inner; !inner.empty()) {
      total += groups_touched({inner}, 1, unit / kWord) * unit;
    }
    if (const Index period = bases_period(**side, pattern.count); period > 1) {
      total += round_up(period * kWord, unit);
    }
  }
  return total;
}

}  // namespace

Index groups_touched(const Side& side, Index count, Index group) {
  const bool whole_list =
      side.inner.empty() || (side.inner.stride() == 1 && side.inner.size() == side.indices.size());
  if (count == 1 && side.indices.stride() > 0 && whole_list) {
    return std::min(side.indices.size(), side.indices.highest() / group + 1);
  }
  const IndexList indices = resolved_indices(side);
  const Bases bases = bases_of(side, count);
  const Index cycles = group / std::gcd(bases.shift, group);
  const Index period = std::min(count, std::ssize(bases.table) * cycles);
  if (period <= kMostProgressions / indices.size()) {
    return count_by_progressions(indices.values(), bases, count, group, period);
  }
  return count_by_marking(indices.values(), bases, count, group, extent_of(side, count));
}

bool has_several_writers(const Pattern& pattern) {
  return pattern.scatter && groups_touched(*pattern.scatter, pattern.count, 1) < pattern.elements();
}

Index index_bytes(const Pattern& pattern) { return list_bytes(pattern, kWord); }

LineBytes line_bytes(const Pattern& pattern, Index bytes_per_line) {
  const auto array = [&](const std::optional<Side>& side) {
    if (!side) return round_up(pattern.length * pattern.slots() * kWord, bytes_per_line);
    return groups_touched(*side, pattern.count, bytes_per_line / kWord) * bytes_per_line;
  };
  return {array(pattern.gather), array(pattern.scatter), list_bytes(pattern, bytes_per_line)};
}

}  // namespace spatter
