#include "profiler/counts/buffer_visits.hpp"

#include <algorithm>

namespace spatter::profiler {

BufferVisits::BufferVisits(const ptx::Buffer& buffer, ptx::MemoryBudget& budget)
    : name_(buffer.name()),
      address_(buffer.address()),
      charge_(budget, sizeof(BufferVisits)),
      chunks_(budget) {}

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

std::vector<Region> BufferVisits::summarise(std::span<const BufferVisits* const> kernels,
                                            BufferProfile& profile) {
  std::vector<ptx::SparseArray<Chunk>::Entry> entries;
  for (const BufferVisits* kernel : kernels) {
    const auto more = kernel->chunks_.entries();
    const auto middle = entries.insert(entries.end(), more.begin(), more.end());
    std::inplace_merge(entries.begin(), middle, entries.end());
  }
  const auto start = static_cast<std::int64_t>(kernels[0]->address_ / kRegionBytes);
  std::vector<Region> regions;
  for (auto entry = entries.begin(); entry != entries.end();) {
    const std::int64_t index = entry->first;
    Chunk sum{};
    for (; entry != entries.end() && entry->first == index; ++entry) {
      sum.written |= entry->second->written;
      for (unsigned i = 0; i < kChunkSectors; ++i) sum.visits[i] += entry->second->visits[i];
    }
    for (unsigned i = 0; i < kChunkSectors; ++i) {
      const bool written = (sum.written >> i & 1) != 0;
      const std::uint64_t visits = sum.visits[i];
      if (visits > 0) regions.push_back({index * kChunkSectors + i - start, visits});
      profile.visits += visits;
      profile.written_regions += written;
      profile.touched_regions += written || visits > 0;
    }
  }
  profile.name = kernels[0]->name_;
  profile.score.total_regions = regions.size();
  profile.read = bytes_of(regions);
  return regions;
}

}  // namespace spatter::profiler
