#include "profiler/counts/bank_conflicts.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace spatter::profiler {
namespace {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kWavefrontBytes = 128;

bool pairs_agree(const LaneOffsets& offsets, unsigned distance) {
  for (unsigned lane = 0; lane < ptx::kWarpSize; ++lane) {
    const std::uint32_t other = offsets[lane ^ distance];
    if (offsets[lane] != kIdle && other != kIdle && offsets[lane] != other) return false;
  }
  return true;
}

// The most cells that lie in one bank. Lanes at one cell share it, unless each must have its turn.
unsigned deepest_bank(std::span<const std::uint32_t> offsets, unsigned cell_bytes, bool in_turn) {
  const int shift = std::countr_zero(cell_bytes);
  std::array<std::uint8_t, 32> depths{};
  std::array<std::array<std::uint32_t, ptx::kWarpSize>, 32> cells;
  std::uint8_t deepest = 0;
  for (const std::uint32_t offset : offsets) {
    if (offset == kIdle) continue;
    const unsigned bank = offset % kWavefrontBytes >> shift;
    const std::uint32_t* const first = cells[bank].data();
    if (!in_turn && std::count(first, first + depths[bank], offset >> shift) > 0) continue;
    cells[bank][depths[bank]++] = offset >> shift;
    deepest = std::max(deepest, depths[bank]);
  }
  return deepest;
}

Cost cost_with(std::span<const SharedRequests* const> instructions, std::uint32_t begin,
               std::uint32_t row_bytes, std::uint32_t pad_bytes) {
  Cost total;
  for (const SharedRequests* instruction : instructions) {
    for (const auto& [offsets, count] : instruction->counts) {
      LaneOffsets padded = offsets;
      for (std::uint32_t& offset : padded) {
        if (offset != kIdle) offset += (offset - begin) / row_bytes * pad_bytes;
      }
      const Cost cost = wavefronts_of(padded, instruction->bytes, instruction->access);
      total += {count, count * cost.actual, count * cost.ideal};
    }
  }
  return total;
}

// PTX does not say how long a row is, but lanes that walk down a column lie a row apart.
std::uint32_t commonest_step(std::span<const SharedRequests* const> instructions) {
  std::map<std::uint32_t, std::uint64_t> steps;
  for (const SharedRequests* instruction : instructions) {
    for (const auto& [offsets, count] : instruction->counts) {
      const Cost cost = wavefronts_of(offsets, instruction->bytes, instruction->access);
      for (unsigned lane = 1; cost.excess() > 0 && lane < ptx::kWarpSize; ++lane) {
        const auto [low, high] = std::minmax(offsets[lane - 1], offsets[lane]);
        if (high != kIdle && high - low > instruction->bytes)
          steps[high - low] += count * cost.excess();
      }
    }
  }
  const auto most = std::max_element(
      steps.begin(), steps.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  return most == steps.end() ? kWavefrontBytes : most->first;
}

}  // namespace

// Wide accesses are served by half or quarter warps, 128 bytes at a time. A load in which lanes
// read one address in pairs has half as much to fetch, and serves twice the lanes at once.
Cost wavefronts_of(const LaneOffsets& offsets, unsigned bytes, ptx::Access access) {
  const unsigned cell_bytes = std::max(bytes, kWordBytes);
  unsigned lanes = kWavefrontBytes / cell_bytes;
  if (lanes < ptx::kWarpSize && access == ptx::Access::kLoad &&
      (pairs_agree(offsets, 1) || pairs_agree(offsets, 2))) {
    lanes *= 2;
  }
  Cost cost{1, 0, 0};
  for (unsigned first = 0; first < ptx::kWarpSize; first += lanes) {
    const unsigned depth = deepest_bank(std::span(offsets).subspan(first, lanes), cell_bytes,
                                        access == ptx::Access::kAtomic);
    cost.actual += depth;
    cost.ideal += depth > 0;
  }
  return cost;
}

std::size_t SharedRequests::Hash::operator()(const LaneOffsets& offsets) const {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(offsets.data()), sizeof offsets});
}

std::optional<Padding> best_padding(std::span<const SharedRequests* const> instructions,
                                    std::uint32_t begin) {
  const Cost before = cost_with(instructions, begin, 1, 0);
  if (before.excess() == 0) return std::nullopt;
  std::uint32_t widest = kWordBytes;  // Padding must keep every access aligned.
  for (const SharedRequests* instruction : instructions)
    widest = std::max(widest, instruction->bytes);

  Padding best{0, 0, before.actual, before.actual};
  for (const std::uint32_t row : {commonest_step(instructions), kWavefrontBytes}) {
    if (row % widest != 0) continue;
    for (std::uint32_t pad = widest; pad <= std::min(row, kWavefrontBytes) / 2; pad += widest) {
      if (best.padded_wavefronts <= before.ideal) break;
      const std::uint64_t after = cost_with(instructions, begin, row, pad).actual;
      if (after < best.padded_wavefronts) best = {row, pad, before.actual, after};
    }
  }
  if (2 * (before.actual - best.padded_wavefronts) < before.excess()) return std::nullopt;
  return best;
}

}  // namespace spatter::profiler
