#pragma once

// How an instruction's addresses become bytes on the host.

#include <cstdint>
#include <cstring>

#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {

static_assert(std::endian::native == std::endian::little, "device memory is kept in host order");

/// Whether addresses in `space` are small offsets, which a generic address adds a base to.
constexpr bool is_windowed(Space space) {
  return space == Space::kShared || space == Space::kLocal || space == Space::kParameter;
}

constexpr std::uint64_t generic_address(Space space, std::uint64_t address) {
  if (!is_windowed(space)) return address;
  const std::uint64_t base = space == Space::kShared  ? kSharedBase
                             : space == Space::kLocal ? kLocalBase
                                                      : kParameterBase;
  return base + (address & 0xffffffff);
}

/// Some bytes of device memory.
struct Cell {
  std::uint8_t* bytes;
  Origin* origins;

  std::uint64_t read(unsigned size) const {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes, size);
    return value;
  }
  Origin origin(unsigned size) const {
    Origin result = kKnown;
    for (unsigned i = 0; i < size; ++i) result = combine(result, origins[i]);
    return result;
  }
  void write(std::uint64_t value, Origin origin, unsigned size) const {
    std::memcpy(bytes, &value, size);
    std::memset(origins, origin, size);
  }
  Cell operator+(std::uint64_t offset) const { return {bytes + offset, origins + offset}; }
};

/// The addresses of one warp's access. It checks their bounds and alignment as a GPU would.
class Accessor {
 public:
  /// The address is sources[`base`] + `offset` in `space`, and is aligned to `alignment`.
  Accessor(const Instruction& in, Warp& warp, Mask lanes, Access access, unsigned alignment,
           Space space, unsigned base, std::uint64_t offset);
  /// The instruction's own address.
  Accessor(const Instruction& in, Warp& warp, Mask lanes, Access access, unsigned alignment)
      : Accessor(in, warp, lanes, access, alignment, in.space, 0, in.offset) {}

  /// The `size` bytes at a lane's address. Most lanes lie in the same extent as the one before.
  Cell at(unsigned lane, std::uint64_t size) {
    std::uint64_t offset = addresses_[lane] - extent_.begin;
    if (offset >= extent_.size || offset + size > extent_.size) [[unlikely]] {
      find_extent(lane, size);
      offset = addresses_[lane] - extent_.begin;
    }
    return Cell{extent_.bytes, extent_.origins} + (offset + lane * lane_stride_);
  }

  /// Calls `action(lane, cell)` for each of `lanes`, in order.
  template <class Action>
  void for_each_cell(Mask lanes, std::uint64_t size, const Action& action) {
    if (lanes == kAllLanes && lie_together(size)) {
      const Cell first{extent_.bytes, extent_.origins};
      const std::uint64_t begin = extent_.begin;
      const std::uint64_t stride = lane_stride_;
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        action(lane, first + (addresses_[lane] - begin + lane * stride));
    } else {
      for_each_lane(lanes, [&](unsigned lane) { action(lane, at(lane, size)); });
    }
  }

  /// Whether a whole warp's `size` bytes lie `step` apart from at(0), which has them all.
  bool is_run(Mask lanes, std::uint64_t size, std::uint64_t step);

  /// Tells the observer of the lanes that went to global or shared memory. They were asked for in
  /// order.
  void report(Mask lanes, unsigned bytes, unsigned element_bytes) const {
    const auto request = [&](Mask some) {
      return Request{in_, access_, warp_.number, some, addresses_, bytes, element_bytes};
    };
    if ((global_ & lanes) != 0) warp_.block.observer.on_request(request(global_ & lanes));
    if ((shared_ & lanes) != 0) warp_.block.observer.on_shared_request(request(shared_ & lanes));
  }

 private:
  bool lie_together(std::uint64_t size);
  void find_extent(unsigned lane, std::uint64_t size);
  [[noreturn]] void fault_outside(unsigned lane, std::uint64_t size) const;

  const Instruction& in_;
  Warp& warp_;
  Access access_;
  Space space_;
  Lanes addresses_;
  Extent extent_;
  std::uint64_t lane_stride_ = 0;  // Each lane has its own local memory at the same addresses.
  Mask global_ = 0;
  Mask shared_ = 0;
};

}  // namespace spatter::ptx
