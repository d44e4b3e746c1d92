#include "profiler/ptx/addressing.hpp"

#include <fmt/format.h>

#include "text/text.hpp"

namespace spatter::ptx {
namespace {

bool may_be_global(const Memory& memory, Space space, std::uint64_t address) {
  if (space != Space::kGeneric) return space == Space::kGlobal;
  if (const Buffer* buffer = memory.find(address)) return !buffer->is_constant;
  return address < kSharedBase || address >> kZoneBits > kParameterBase >> kZoneBits;
}

}  // namespace

Accessor::Accessor(const Instruction& in, Warp& warp, Mask lanes, Access access, unsigned alignment,
                   Space space, unsigned base, std::uint64_t offset)
    : in_(in), warp_(warp), access_(access), space_(space) {
  const Register& pointer = warp.source(in, base);
  const std::uint64_t window = generic_address(space, 0);
  const std::uint64_t kept = generic_address(space, ~std::uint64_t{0}) - window;
  std::uint64_t all = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses_[lane] = window + ((pointer[lane] + offset) & kept);
    all |= addresses_[lane];
  }
  if (const Memory& memory = warp.block.memory; window == 0 && memory.maps_host()) {
    for_each_lane(lanes, [&](unsigned lane) {
      if (addresses_[lane] >> kZoneBits < kFirstBufferZone)
        addresses_[lane] = memory.translate(addresses_[lane]);
    });
  }
  bool global = false;
  for_each_lane(pointer.doubt.lanes & lanes, [&](unsigned lane) {
    global |= may_be_global(warp.block.memory, space, addresses_[lane]);
  });
  warp.decide(in, global ? Decision::kGlobalAddress : Decision::kOtherAddress, pointer, lanes);
  if ((all & (alignment - 1)) == 0) return;
  for_each_lane(lanes, [&](unsigned lane) {
    if (addresses_[lane] % alignment == 0) return;
    warp.fault(in, lane, Fault::Kind::kMisalignedAddress,
               fmt::format("its address is not a multiple of {}", alignment));
  });
}

bool Accessor::is_run(Mask lanes, std::uint64_t size, std::uint64_t step) {
  if (lanes != kAllLanes || addresses_[1] - addresses_[0] != step) return false;
  std::uint64_t uneven = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    uneven |= addresses_[lane] - addresses_[0] - lane * step;
  if (uneven != 0) return false;
  find_extent(0, size);
  return lane_stride_ == 0 && addresses_.back() + size - extent_.begin <= extent_.size;
}

// Whether all the lanes are in the first one's extent. No branch, so that it is vectorised.
bool Accessor::lie_together(std::uint64_t size) {
  find_extent(0, size);
  std::uint64_t negative = 0;
  for (const std::uint64_t address : addresses_) {
    const std::uint64_t offset = address - extent_.begin;
    negative |= offset | (extent_.size - size - offset);
  }
  return negative >> 63 == 0;
}

void Accessor::find_extent(unsigned lane, std::uint64_t size) {
  const std::uint64_t address = addresses_[lane];
  const bool writing = access_ != Access::kLoad;
  Block& block = warp_.block;
  const auto whole = [](Segment& segment, std::uint64_t base, std::uint64_t bytes) {
    return Extent{base, bytes, segment.bytes.data(), segment.origins.data()};
  };
  const auto lies_in = [&](Space space) {
    return address >> kZoneBits == generic_address(space, 0) >> kZoneBits &&
           (space_ == space || space_ == Space::kGeneric);
  };
  const Mask from_here = kAllLanes << lane;
  extent_ = {};
  lane_stride_ = 0;
  global_ &= ~from_here;
  shared_ &= ~from_here;
  if (Buffer* buffer = block.memory.find(address)) {
    if (!buffer->is_constant) global_ |= from_here;
    if (!buffer->is_constant || !writing) extent_ = buffer->extent(address, writing);
  } else if (lies_in(Space::kShared)) {
    shared_ |= from_here;
    extent_ = whole(block.shared, kSharedBase, block.shared.bytes.size());
  } else if (lies_in(Space::kLocal)) {
    lane_stride_ = block.program.local_bytes;
    extent_ = whole(warp_.local, kLocalBase, lane_stride_);
  } else if (lies_in(Space::kParameter) && !writing) {
    extent_ = whole(block.parameters, kParameterBase, block.parameters.bytes.size());
  }
  const std::uint64_t offset = address - extent_.begin;
  if (offset >= extent_.size || offset + size > extent_.size) fault_outside(lane, size);
}

void Accessor::fault_outside(unsigned lane, std::uint64_t size) const {
  const std::uint64_t address = addresses_[lane];
  const auto beyond = [&](std::uint64_t base, const std::string& name, std::uint64_t bytes) {
    return fmt::format("it {} {} bytes at offset {} of {}, which has {} bytes",
                       access_ == Access::kLoad ? "reads" : "writes", size,
                       static_cast<std::int64_t>(address - base), name, bytes);
  };
  Fault::Kind kind = Fault::Kind::kIllegalAddress;
  std::string cause = fmt::format("the address {:#x} lies in no buffer", address);
  if (const Buffer* buffer = warp_.block.memory.find(address)) {
    cause = buffer->is_constant && access_ != Access::kLoad
                ? "it writes to the constant " + in_quotes(buffer->name())
                : beyond(buffer->address(), in_quotes(buffer->name()), buffer->size().value_or(0));
  } else if (extent_.begin == kSharedBase) {
    kind = Fault::Kind::kSharedAddress;
    cause = beyond(kSharedBase, "shared memory", extent_.size);
  } else if (extent_.begin != 0) {
    cause = beyond(extent_.begin, extent_.begin == kLocalBase ? "local memory" : "the parameters",
                   extent_.size);
  }
  warp_.fault(in_, lane, kind, cause);
}

}  // namespace spatter::ptx
