#pragma once

#include <abc/geometry.hpp>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace spatter {

struct Placement;

/// A rule for where the arrays of a case start.
struct Allocator {
  std::string_view name;
  /// The bank of array number `ordinal`, from 1; null leaves every array at the start of a page.
  std::size_t (*bank)(const Placement&, std::size_t ordinal);
};

extern const Allocator kDefaultAllocator;
extern const Allocator kPaddedAllocator;
/// Puts each array `Placement::distance` banks after the one before; only the offset scan uses it.
extern const Allocator kOffsetAllocator;
/// The allocators that every case is run with.
inline constexpr std::array kAllocators = {&kDefaultAllocator, &kPaddedAllocator};

struct Placement {
  const Allocator* allocator = &kDefaultAllocator;
  abc::geometry geometry{64, 64};
  std::int64_t distance = 0;
};

/// Gives each array of each workset a slot of whole pages, and a place in that slot. Slots are the
/// same for every allocator, and leave kGuard elements free on both sides of the array.
class Layout {
 public:
  static constexpr std::int64_t kGuard = 128;

  /// Arrays have 8-byte elements; one with none takes no slot and no bank. Throws
  /// std::overflow_error if the total overflows 64 bits.
  Layout(std::vector<std::int64_t> elements, std::int64_t worksets, const Placement& placement);

  std::size_t arrays() const { return elements_.size(); }
  std::int64_t elements(std::size_t array) const { return elements_[array]; }
  std::int64_t bytes() const { return starts_.back() * worksets_; }
  std::int64_t slot_bytes(std::size_t array) const { return starts_[array + 1] - starts_[array]; }
  /// Where the slot starts in one block that holds them all.
  std::int64_t slot_start(std::int64_t workset, std::size_t array) const {
    return workset * starts_.back() + starts_[array];
  }

  /// Bytes from the start of a slot, which lies at `slot_address`, to the array.
  std::int64_t offset_in_slot(std::size_t array, std::uintptr_t slot_address) const;

  /// The array's address in one block of bytes(); null if it has no elements.
  template <class T>
  T* locate(void* block, std::int64_t workset, std::size_t array) const {
    if (elements_[array] == 0) return nullptr;
    char* const slot = static_cast<char*>(block) + slot_start(workset, array);
    return reinterpret_cast<T*>(slot +
                                offset_in_slot(array, reinterpret_cast<std::uintptr_t>(slot)));
  }

 private:
  std::vector<std::int64_t> elements_;
  std::vector<std::int64_t> starts_ = {0};
  std::vector<std::size_t> ordinals_;
  std::int64_t worksets_;
  Placement placement_;
};

}  // namespace spatter
