#include "patterns/pattern.hpp"

#include <unordered_map>

#include "patterns/shuffle.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr int kPageBits = 9;  // of doubles in 4 KiB
constexpr Index kInPage = (Index{1} << kPageBits) - 1;

// The bases as the deltas alone give them: 0, d0, d0 + d1, ...
Bases stepped_bases(const Side& side, Index count) {
  Bases bases{.table = {}};
  for (Index i = 0; i < std::min<Index>(count, std::ssize(side.deltas)); ++i) {
    bases.table.push_back(bases.shift);
    bases.shift = checked_add(bases.shift, side.deltas[i]);
  }
  return bases;
}

struct Reach {
  Index first_page;  // in elements
  Index last;
};

Reach reach_of(const Side& side, Index count) {
  const Bases bases = stepped_bases(side, count);
  const Index period = std::ssize(bases.table);
  Index lowest = 0;
  Index highest = 0;
  for (Index k = 0; k < period; ++k) {
    const Index first = bases.table[k];
    const Index last = checked_add(first, checked_multiply((count - 1 - k) / period, bases.shift));
    lowest = std::min({lowest, first, last});
    highest = std::max({highest, first, last});
  }
  return {checked_add(lowest, side.indices.lowest()) & ~kInPage,
          checked_add(highest, side.indices.highest())};
}

}  // namespace

Index Pattern::elements() const {
  constexpr Index kMostBytesEach = 32;
  return checked_multiply(checked_multiply(length, count), kMostBytesEach) / kMostBytesEach;
}

Index Pattern::elements_scattered() const {
  return scatter && elements() < INT64_MAX / shape.width ? elements() * shape.width : INT64_MAX;
}

Bases bases_of(const Side& side, Index count) {
  Bases bases = stepped_bases(side, count);
  if (side.seed) {
    std::vector<Index> table = draw_many(count, count, *side.seed);
    for (Index& entry : table) entry = bases.at(entry);
    bases = {std::move(table), 0};
  }
  const Index first_page = reach_of(side, count).first_page;
  for (Index& entry : bases.table) entry -= first_page;
  return bases;
}

Index bases_period(const Side& side, Index count) {
  return side.seed ? count : std::min<Index>(count, std::ssize(side.deltas));
}

Index extent_of(const Side& side, Index count) {
  const Reach reach = reach_of(side, count);
  return checked_add(checked_add(reach.last, checked_multiply(reach.first_page, -1)), 1);
}

IndexList resolved_indices(const Side& side) {
  if (side.inner.empty()) return side.indices;
  const auto outer = side.indices.values();
  std::vector<Index> values;
  values.reserve(side.inner.size());
  for (const Index position : side.inner.values()) values.push_back(outer[position]);
  return IndexList(std::move(values));
}

IndexList offsets_of(const Pattern& pattern) {
  if (!pattern.offsets.empty()) return pattern.offsets;
  std::vector<Index> offsets(pattern.target_length() + 1);
  for (Index bag = 0; bag < std::ssize(offsets); ++bag)
    offsets[bag] = std::min(bag * pattern.shape.bag, pattern.length);
  return IndexList(std::move(offsets));
}

Pattern slice_of(Pattern pattern, Index begin, Index end) {
  for (auto* side : {&pattern.gather, &pattern.scatter}) {
    if (!*side) continue;
    IndexList& list = (*side)->inner.empty() ? (*side)->indices : (*side)->inner;
    const auto slice = list.values().subspan(begin, end - begin);
    list = IndexList({slice.begin(), slice.end()});
  }
  if (!pattern.offsets.empty()) {
    const auto starts = pattern.offsets.values().first(pattern.target_length());
    const auto last = end == pattern.length ? starts.end() : std::ranges::lower_bound(starts, end);
    std::vector<Index> offsets(std::ranges::lower_bound(starts, begin), last);
    if (offsets.empty() || offsets.front() > begin) offsets.insert(offsets.begin(), begin);
    offsets.push_back(end);
    for (Index& offset : offsets) offset -= begin;
    pattern.offsets = IndexList(std::move(offsets));
  }
  pattern.length = end - begin;
  return pattern;
}

Pattern uniform_pattern(Sides sides, Index n, Index stride, int shuffled_pct, std::uint64_t seed) {
  const auto side = [&](std::uint64_t own_seed) {
    if (!sides.nested) return Side{IndexList::strided(n, stride, shuffled_pct, own_seed)};
    return Side{IndexList::strided(n, stride, 0, 0),
                IndexList::strided(n, 1, shuffled_pct, own_seed)};
  };
  Pattern pattern{.length = n};
  if (sides.gathers) pattern.gather = side(seed);
  if (sides.scatters) pattern.scatter = side(sides.gathers ? ~seed : seed);
  return pattern;
}

IndexList compress_pages(const IndexList& indices) {
  std::unordered_map<Index, Index> renumbered;
  std::vector<Index> values;
  values.reserve(indices.size());
  for (const Index index : indices.values()) {
    const Index fresh = std::ssize(renumbered);
    const Index page = renumbered.try_emplace(index >> kPageBits, fresh).first->second;
    values.push_back(page << kPageBits | (index & kInPage));
  }
  return IndexList(std::move(values));
}

Pattern without_unused_pages(Pattern pattern) {
  std::vector<Index> pages;
  for (const auto* side : {&pattern.gather, &pattern.scatter}) {
    if (!*side) continue;
    for (const Index index : (*side)->indices.values()) pages.push_back(index >> kPageBits);
  }
  std::ranges::sort(pages);
  pages.erase(std::unique(pages.begin(), pages.end()), pages.end());
  for (auto* side : {&pattern.gather, &pattern.scatter}) {
    if (!*side) continue;
    std::vector<Index> values;
    values.reserve((*side)->indices.size());
    for (const Index index : (*side)->indices.values()) {
      const Index page = std::ranges::lower_bound(pages, index >> kPageBits) - pages.begin();
      values.push_back(page << kPageBits | (index & kInPage));
    }
    (*side)->indices = IndexList(std::move(values));
  }
  return pattern;
}

std::uint64_t digest_of(const Pattern& pattern) {
  std::uint64_t digest = 0;
  const auto add = [&](std::uint64_t word) {
    digest = (digest + word + 1) * 0x9e3779b97f4a7c15U;
    digest ^= digest >> 32;
  };
  for (const Index size : {pattern.length, pattern.count, pattern.slots()}) add(size);
  for (const auto* side : {&pattern.gather, &pattern.scatter}) {
    add(side->has_value() ? 1 : 0);
    if (!*side) continue;
    const IndexList indices = resolved_indices(**side);
    for (const Index index : indices.values()) add(index);
    if (pattern.count == 1) continue;
    for (const Index delta : (*side)->deltas) add(delta);
    add((*side)->seed.value_or(-1));
  }
  for (const Index offset : pattern.offsets.values()) add(offset);
  return digest;
}

}  // namespace spatter
