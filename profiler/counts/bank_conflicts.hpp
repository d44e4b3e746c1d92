#pragma once

// Shared memory has 32 banks of 4-byte words. A wavefront serves one word of each bank.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>

#include "profiler/counts/profile.hpp"

namespace spatter::profiler {

/// Where in shared memory each lane of a request goes.
using LaneOffsets = std::array<std::uint32_t, ptx::kWarpSize>;
inline constexpr std::uint32_t kIdle = ~std::uint32_t{0};

/// The wavefronts of one request for the aligned `bytes` around each lane's offset, and those that
/// it would take with no conflict.
Cost wavefronts_of(const LaneOffsets& offsets, unsigned bytes, ptx::Access access);

/// The distinct requests of one instruction, and how often each was made.
struct SharedRequests {
  struct Hash {
    std::size_t operator()(const LaneOffsets& offsets) const;
  };

  unsigned bytes = 0;
  ptx::Access access = ptx::Access::kLoad;
  std::unordered_map<LaneOffsets, std::uint64_t, Hash> counts;
};

/// Tries paddings of the array that starts at `begin` on all the requests made of it. Returns the
/// one that leaves the fewest wavefronts, if that removes at least half of the conflicts.
std::optional<Padding> best_padding(std::span<const SharedRequests* const> instructions,
                                    std::uint32_t begin);

}  // namespace spatter::profiler
