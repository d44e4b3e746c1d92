#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "profiler/counts/access_graph.hpp"
#include "profiler/counts/profile.hpp"
#include "profiler/ptx/memory.hpp"

namespace spatter::profiler {

/// How often one kernel visits each region of one buffer. Its size follows the regions, not the
/// visits.
class BufferVisits {
 public:
  /// The distinct sectors of one request, in order: addresses divided by kRegionBytes.
  using Sectors = std::span<const std::uint64_t>;

  BufferVisits(const ptx::Buffer& buffer, ptx::MemoryBudget& budget);

  /// Visits the sectors that were not in this warp's previous read. `block` tells blocks apart.
  void read(Sectors sectors, std::uint64_t block, unsigned warp, AccessGraph& graph);
  void write(Sectors sectors);

  /// Adds up the visits of some kernels to one buffer. Fills in all of `profile` that needs no
  /// FAAR, and returns the regions that were read.
  static std::vector<Region> summarise(std::span<const BufferVisits* const> kernels,
                                       BufferProfile& profile);

 private:
  static constexpr unsigned kChunkSectors = 8;
  struct Chunk {
    std::array<std::uint64_t, kChunkSectors> visits;
    std::uint8_t written;
  };
  struct LastRead {
    std::uint64_t block = 0;
    std::size_t count = 0;
    std::array<std::uint64_t, ptx::kWarpSize> sectors{};
  };

  Chunk& chunk_of(std::uint64_t sector);

  std::string name_;  // A program may free the buffer before it ends.
  std::uint64_t address_;
  ptx::Charge charge_;
  ptx::SparseArray<Chunk> chunks_;
  std::uint64_t last_index_ = 0;
  Chunk* last_chunk_ = nullptr;
  std::array<LastRead, 32> last_reads_;  // For each warp of a block.
};

}  // namespace spatter::profiler
