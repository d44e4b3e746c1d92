#include "kernels/rows/rows.hpp"

#include <bit>

#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Index kWarp = 32;

// A chain has one load in flight by definition, and repeats fill a device by themselves.
bool can_share_rows(const Job& job) {
  return terms_of(*job.kernel) != Terms::kChained && job.pattern.count == 1;
}

}  // namespace

bool reads_offsets(const Job& job) {
  return !job.pattern.offsets.empty() || terms_of(*job.kernel) != Terms::kGathered;
}

RowOperands row_operands_of(const Arrays& arrays, Index workset) {
  return {arrays.pointer(workset, kOffsets), arrays.pointer(workset, kValues)};
}

Index longest_piece(const Job& job) {
  constexpr Index kLeast = 512;
  constexpr Index kMostPieces = 8192;  // they may all add to one cell, by compare-and-swap
  if (!can_share_rows(job) || !reads_offsets(job)) return INT64_MAX;
  return std::max(kLeast, ceil_div(job.pattern.length, kMostPieces));
}

std::vector<Index> pieces_of(const Job& job) {
  const Index longest = longest_piece(job);
  if (job.most_terms <= longest) return {};
  const IndexList list = offsets_of(job.pattern);
  const std::span offsets = list.values();
  std::vector<Index> pieces;
  for (Index row = 0; row + 1 < std::ssize(offsets); ++row) {
    for (Index begin = offsets[row] + longest; begin < offsets[row + 1]; begin += longest)
      pieces.insert(pieces.end(), {row, begin, std::min(begin + longest, offsets[row + 1])});
  }
  return pieces;
}

std::vector<Index> sharers_to_try(const Job& job, Index across) {
  const Index most = sharers_within(job, kWarp, across, kWarp);
  const Index mean = job.pattern.length / job.pattern.target_length();
  std::vector<Index> sharers = {
      std::clamp<Index>(static_cast<Index>(std::bit_floor<std::uint64_t>(mean / 4)), 1, most)};
  for (Index other = 1; other <= most; other *= 2) {
    if (other != sharers.front()) sharers.push_back(other);
  }
  return sharers;
}

Index sharers_within(const Job& job, Index wanted, Index across, Index block) {
  if (!can_share_rows(job)) return 1;
  return std::clamp<Index>(std::min(block & -block, kWarp) / across, 1, std::max<Index>(wanted, 1));
}

}  // namespace spatter
