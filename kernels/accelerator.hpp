#pragma once

#include "kernels/backend.hpp"

// What the backends with memory of their own share.
namespace spatter {

/// A GPU's address map is hashed, so this is nominal, and no gain is promised.
inline constexpr abc::geometry kGpuBanks(16, 256);
inline constexpr Index kGpuSectorBytes = 32;

/// A replay with one thread for each element of the list and each worker, `threads` or so in all.
/// Workers that run side by side write to different cells of a dense target.
Split interleaved_split(const Pattern& pattern, Index threads);

/// The steps of bringing a target, with its guards, to the host.
class TargetFetcher {
 public:
  /// Whole if much of it is written; else the device finds and packs the cells that are not poison.
  TargetImage fetch(const Job& job, Index elements);

  /// The most memory that fetch() takes, on the device and on the host.
  struct Room {
    Index device;
    Index host;
  };
  static Room room(const Job& job, Index elements);

 protected:
  ~TargetFetcher() = default;

  virtual void download(std::span<double> cells) = 0;
  /// Sets a bit for each of the `cells` that is not poison, and keeps the bits for pack().
  virtual void mark(Index cells, std::span<std::uint64_t> words) = 0;
  virtual void pack(Index words, std::span<const Index> group_starts, std::span<double> values) = 0;
};

}  // namespace spatter
