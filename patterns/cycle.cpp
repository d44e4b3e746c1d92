#include "patterns/cycle.hpp"

#include <bit>

// The order is a hash that can be undone: rounds of a multiplication by an odd number and a shifted
// exclusive or, modulo a power of two. A result past the last cell is hashed again.
namespace spatter {
namespace {

constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15U;
constexpr std::uint64_t kInverse = 0xf1de83e19937733dU;
static_assert(kOdd * kInverse == 1);
constexpr int kRounds = 4;

}  // namespace

RandomCycle::RandomCycle(Index cells)
    : cells_(cells), mask_(std::bit_ceil(cells_) - 1), shift_(std::popcount(mask_) / 2 + 1) {}

Index RandomCycle::cell_after(Index steps) const {
  std::uint64_t x = steps % cells_;
  do {
    for (int round = 0; round < kRounds; ++round) {
      x = (x + 1) * kOdd & mask_;
      x ^= x >> shift_;
    }
  } while (x >= cells_);
  return static_cast<Index>(x);
}

Index RandomCycle::next(Index cell) const {
  std::uint64_t x = cell;
  do {
    for (int round = 0; round < kRounds; ++round) {
      x ^= x >> shift_;  // its own inverse, as the shift is over half the bits
      x = (x * kInverse - 1) & mask_;
    }
  } while (x >= cells_);
  return cell_after(static_cast<Index>(x) + 1);
}

}  // namespace spatter
