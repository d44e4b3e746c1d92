#pragma once

#include <optional>
#include <span>

#include "allocators/layout.hpp"
#include "kernels/fill.hpp"
#include "kernels/target_image.hpp"

namespace spatter {

/// The buffers of one Layout on a device. It knows words of 4 and 8 bytes, and no kernel.
class Memory {
 public:
  virtual ~Memory() = default;

  /// As the device's kernels see it; 0 where the device does not say.
  virtual std::uintptr_t address_of(std::size_t buffer) const = 0;
  /// On a CPU, the threads that will use the pages touch them first.
  virtual void fill(const Region& region, const Fill& values) = 0;
  virtual void upload(const Region& region, const void* elements) = 0;
  /// An array with its guards, for a check, which may spoil it. At most `written` elements are
  /// expected to hold anything but poison.
  virtual TargetImage fetch(const Region& array, Index written) = 0;
  /// The part that lies on huge pages; nothing for a device's own memory.
  virtual std::optional<double> huge_fraction() const { return {}; }
  /// How many runs the device began to time before the host had queued their launches.
  virtual Index early_starts() const { return 0; }
};

/// The arrays of a job in a Memory, where one placement puts them.
class Arrays {
 public:
  Arrays(Memory& memory, const Layout& layout, std::size_t placement)
      : memory_(memory), layout_(layout), placement_(placement) {}

  Memory& memory() const { return memory_; }
  const ArraySpec& spec(std::size_t operand) const { return layout_.operands()[operand]; }

  Region slot(Index workset, std::size_t operand, int field = 0) const {
    return layout_.slot(workset, operand, field, placement_);
  }
  Region at(Index workset, std::size_t operand, int field = 0) const {
    const Region whole = slot(workset, operand, field);
    return layout_.array_in(whole, field, placement_, memory_.address_of(whole.buffer));
  }
  /// The elements of the slot that lie before the array. Sources are filled slot by slot, so that
  /// one fill serves every placement.
  Index lead_in(Index workset, std::size_t operand, int field) const {
    return (at(workset, operand, field).offset - slot(workset, operand, field).offset) /
           spec(operand).element_bytes;
  }
  /// The device's pointer; null for an operand with no elements.
  void* pointer(Index workset, std::size_t operand, int field = 0) const {
    const Region array = at(workset, operand, field);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void*>(
        array.elements > 0 ? memory_.address_of(array.buffer) + array.offset : 0);
  }

 private:
  Memory& memory_;
  const Layout& layout_;
  std::size_t placement_;
};

}  // namespace spatter
