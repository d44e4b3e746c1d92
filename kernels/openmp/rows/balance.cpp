#include "kernels/openmp/rows/balance.hpp"

#include <algorithm>

namespace spatter {
namespace {

struct Cut {
  Index row;
  Index term;  // in the list
};

Cut cut_at(std::span<const Index> offsets, Index work, Index longest_whole) {
  const auto after = std::ranges::partition_point(
      offsets, [&](const Index& offset) { return offset + (&offset - offsets.data()) <= work; });
  const Index row = after - offsets.begin() - 1;
  const bool is_long = after != offsets.end() && *after - offsets[row] > longest_whole;
  return {row, is_long ? std::min(work - row, *after - 1) : offsets[row]};
}

}  // namespace

std::vector<RowShare> balanced_shares(std::span<const Index> offsets, Index threads, bool may_cut) {
  // A cut costs two barriers in each pass.
  constexpr Index kLeastToCut = 1024;
  const Index work = offsets.back() + std::ssize(offsets) - 1;
  const Index longest_whole = may_cut ? std::max(work / threads / 32, kLeastToCut) : INT64_MAX;
  std::vector<RowShare> shares;
  Cut from{0, 0};
  for (Index thread = 1; thread <= threads; ++thread) {
    const Cut to = cut_at(offsets, work * thread / threads, longest_whole);
    RowShare& share = shares.emplace_back(RowShare{{}, from.row, to.row, {}});
    if (from.term > offsets[from.row]) {
      share.head = {from.row, from.term, std::min(to.term, offsets[from.row + 1])};
      ++share.begin;
    }
    if (share.begin <= share.end) share.tail = {to.row, offsets[to.row], to.term};
    from = to;
  }
  return shares;
}

}  // namespace spatter
