#pragma once

#include <abc/geometry.hpp>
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
  /// Whether every case runs with it, and not only those of a sweep that names it.
  bool is_for_every_case = true;
};

/// `default` is the first.
const std::vector<Allocator>& all_allocators();
inline const Allocator& default_allocator() { return all_allocators().front(); }

struct Placement {
  const Allocator* allocator = &default_allocator();
  abc::geometry geometry{64, 64};
  std::int64_t distance = 0;  ///< of `offset`, in banks
};

/// An operand of a kernel: `fields` arrays of one size. With no elements it takes no room or bank.
struct ArraySpec {
  enum Use {
    kRead,
    kWritten,
    kIndices,  ///< would be wrong if shifted, so each placement has a copy of its own
  };
  std::int64_t elements = 0;
  int element_bytes = 8;
  Use use = kRead;
  int fields = 1;
};

/// Elements in one of a layout's buffers.
struct Region {
  std::size_t buffer = 0;
  std::int64_t offset = 0;  ///< in bytes
  std::int64_t elements = 0;
  int element_bytes = 8;

  std::int64_t bytes() const { return elements * element_bytes; }
  /// Elements [begin, end), which may reach outside.
  Region part(std::int64_t begin, std::int64_t end) const {
    return {buffer, offset + begin * element_bytes, end - begin, element_bytes};
  }
};

/// Gives each operand of each workset a buffer, and each of its arrays a slot of whole pages there.
/// Placements share a slot, and differ in where the array starts in it.
///
///     slot:  | padding | guard |  the array  | guard | the rest |
class Layout {
 public:
  static constexpr std::int64_t kGuardBytes = 1024;

  /// Throws std::overflow_error if the total overflows 64 bits.
  Layout(std::vector<ArraySpec> operands, std::int64_t worksets, std::vector<Placement> placements);

  const std::vector<ArraySpec>& operands() const { return operands_; }
  std::int64_t bytes() const { return starts_.back() * worksets_; }

  std::size_t buffers() const { return worksets_ * operands_.size(); }
  std::int64_t buffer_bytes(std::size_t buffer) const;
  /// Where the buffer starts in one block that holds them all.
  std::int64_t buffer_start(std::size_t buffer) const;

  Region slot(std::int64_t workset, std::size_t operand, int field, std::size_t placement) const;
  /// The array in that slot, if the slot's buffer lies at `buffer_address`.
  Region array_in(const Region& slot, int field, std::size_t placement,
                  std::uintptr_t buffer_address) const;

 private:
  std::vector<ArraySpec> operands_;
  std::int64_t worksets_;
  std::vector<Placement> placements_;
  std::vector<std::int64_t> starts_ = {0};
  std::vector<std::int64_t> slot_bytes_;
  std::vector<std::size_t> first_ordinals_;
};

}  // namespace spatter
