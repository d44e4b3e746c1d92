#pragma once

#include "kernels/backend.hpp"

// What the backends with memory of their own share.
namespace spatter {

/// A GPU's address map is hashed, so this is nominal, and no gain is promised.
inline constexpr abc::geometry kGpuBanks(16, 256);
inline constexpr Index kGpuSectorBytes = 32;
/// Launches that wait behind a hold. A longer queue could fill, and block the host that is to
/// release it.
inline constexpr Index kMostHeldLaunches = 256;

/// The 16 bytes of a device's UUID in hexadecimal; empty if they are all 0.
std::string uuid_text(const void* bytes);

/// Work items side by side across a row: a power of two, and at most a warp.
Index lanes_across(Index row_bytes, Index unit_bytes);

/// A replay with work items for each access of the list and each worker, `items` or so in all.
/// Workers that run side by side write to different cells of a dense target.
Split interleaved_split(const Pattern& pattern, Index items);

/// Memory whose targets must be brought to the host: whole if much of one is written, or else only
/// the cells that are not poison, which the device finds and packs.
class DeviceMemory : public Memory {
 public:
  TargetImage fetch(const Region& array, Index written) override;

  /// The most memory that fetch() takes, on the device and on the host.
  struct Room {
    Index device;
    Index host;
  };
  static Room room_to_fetch(const Job& job, const Layout& layout);

 protected:
  virtual void download(const Region& region, void* elements) = 0;
  /// Sets a bit for each element that is not poison, and keeps the bits for pack().
  virtual void mark(const Region& region, std::span<std::uint64_t> words) = 0;
  virtual void pack(const Region& region, std::span<const Index> group_starts,
                    std::span<std::byte> cells) = 0;
};

}  // namespace spatter
