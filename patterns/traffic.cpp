#include "patterns/traffic.hpp"

#include <bit>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "text/number.hpp"

namespace spatter {
namespace {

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

// Calls `visit(row)` for each access in turn, for as long as it returns true.
template <class Visit>
void visit_rows(const Side& side, Index count, const Visit& visit) {
  const IndexList indices = resolved_indices(side);
  const Bases bases = bases_of(side, count);
  for (Index repeat = 0; repeat < count; ++repeat) {
    const Index base = bases.at(repeat);
    for (const Index index : indices.values()) {
      if (!visit(base + index)) return;
    }
  }
}

// For rows that straddle lines.
Index count_lines_by_marking(const Side& side, Index count, Index row_bytes, Index line) {
  std::vector<bool> seen(ceil_div(extent_of(side, count) * row_bytes, line));
  visit_rows(side, count, [&](Index row) {
    std::fill(seen.begin() + row * row_bytes / line,
              seen.begin() + ceil_div((row + 1) * row_bytes, line), true);
    return true;
  });
  return std::count(seen.begin(), seen.end(), true);
}

Index bytes_touched(const Side& side, Index count, Index row_bytes, Index line) {
  if (line % row_bytes == 0) return groups_touched(side, count, line / row_bytes) * line;
  if (row_bytes % line == 0) return groups_touched(side, count, 1) * row_bytes;
  return count_lines_by_marking(side, count, row_bytes, line) * line;
}

// Bytes read from the lists and tables of a pattern, in whole units.
Index list_bytes(const Pattern& pattern, Index unit) {
  const Index each = pattern.shape.index_bytes;
  Index total = 0;
  for (const auto* side : {&pattern.gather, &pattern.scatter}) {
    if (!*side) continue;
    if (side == &pattern.gather || !pattern.has_one_list)
      total += round_up(pattern.length * each, unit);
    if (const IndexList& inner = (*side)->inner; !inner.empty())
      total += bytes_touched({inner}, 1, each, unit);
    if (const Index period = bases_period(**side, pattern.count); period > 1)
      total += round_up(period * Index{sizeof(Index)}, unit);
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

Index most_accesses_to_a_row(const Side& side, Index count) {
  std::vector<std::uint32_t> accesses(extent_of(side, count));
  std::uint32_t most = 0;
  visit_rows(side, count, [&](Index row) {
    most = std::max(most, ++accesses[row]);
    return most < UINT32_MAX;
  });
  return most;
}

bool returns_to_lines(const Side& side, Index count, Index row_bytes, Index bytes_per_line) {
  const Index lines = bytes_touched(side, count, row_bytes, bytes_per_line) / bytes_per_line;
  if (lines == 1) return false;  // however many repeats stay there
  const Index notable = lines + lines / 20;
  Index entered = 0;
  Index current = -1;
  visit_rows(side, count, [&](Index row) {
    const Index first = row * row_bytes / bytes_per_line;
    const Index last = ((row + 1) * row_bytes - 1) / bytes_per_line;
    entered += last - first + (first == current ? 0 : 1);
    current = last;
    return entered <= notable;
  });
  return entered > notable;
}

Index index_bytes(const Pattern& pattern) { return list_bytes(pattern, pattern.shape.index_bytes); }

LineBytes line_bytes(const Pattern& pattern, Index bytes_per_line) {
  const Shape& shape = pattern.shape;
  const auto array = [&](const std::optional<Side>& side, Index dense_rows) {
    return shape.fields *
           (side ? bytes_touched(*side, pattern.count, shape.row_bytes(), bytes_per_line)
                 : round_up(dense_rows * pattern.slots() * shape.row_bytes(), bytes_per_line));
  };
  return {array(pattern.gather, pattern.length), array(pattern.scatter, pattern.target_length()),
          list_bytes(pattern, bytes_per_line)};
}

}  // namespace spatter
