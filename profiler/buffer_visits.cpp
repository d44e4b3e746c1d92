#include "profiler/buffer_visits.hpp"

#include <algorithm>

namespace spatter::profiler {

BufferVisits::BufferVisits(const ptx::Buffer& buffer, ptx::MemoryBudget& budget)
    : buffer_(buffer), charge_(budget, sizeof(BufferVisits)), chunks_(budget) {}

BufferVisits::Chunk& BufferVisits::chunk_of(std::uint64_t sector) {
  const std::uint64_t index = sector / kChunkSectors;
  if (last_chunk_ == nullptr || index != last_index_) {
    last_chunk_ = &chunks_.obtain(static_cast<std::int64_t>(index), {});
    last_index_ = index;
  }
  return *last_chunk_;
}

void BufferVisits::read(Sectors sectors, std::uint64_t block, unsigned warp, AccessGraph& graph) {
  LastRead& last = last_reads_[warp];
  if (last.block != block) last.count = 0;
  std::size_t before = 0;
  for (const std::uint64_t sector : sectors) {
    while (before < last.count && last.sectors[before] < sector) ++before;
    if (before < last.count && last.sectors[before] == sector) continue;
    ++chunk_of(sector).visits[sector % kChunkSectors];
    graph.add(sector * kRegionBytes);
  }
  last.block = block;
  last.count = sectors.size();
  std::copy(sectors.begin(), sectors.end(), last.sectors.begin());
}

void BufferVisits::write(Sectors sectors) {
  for (const std::uint64_t sector : sectors)
    chunk_of(sector).written |= 1U << sector % kChunkSectors;
}

std::vector<Region> BufferVisits::summarise(BufferProfile& profile) const {
  const auto start = static_cast<std::int64_t>(buffer_.address() / kRegionBytes);
  std::vector<Region> regions;
  for (const auto& [index, chunk] : chunks_.entries()) {
    for (unsigned i = 0; i < kChunkSectors; ++i) {
      const bool written = (chunk->written >> i & 1) != 0;
      const std::uint64_t visits = chunk->visits[i];
      if (visits > 0) regions.push_back({index * kChunkSectors + i - start, visits});
      profile.visits += visits;
      profile.written_regions += written;
      profile.touched_regions += written || visits > 0;
    }
  }
  profile.name = buffer_.name();
  profile.score.total_regions = regions.size();
  profile.read = bytes_of(regions);
  return regions;
}

}  // namespace spatter::profiler
