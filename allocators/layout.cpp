#include "allocators/layout.hpp"

#include <algorithm>
#include <stdexcept>

namespace spatter {
namespace {

constexpr std::int64_t kPage = 4096;
constexpr abc::geometry kPageStarts(1, kPage);

std::size_t abc_bank(const Placement& placement, std::size_t ordinal) {
  return placement.geometry.assigned_bank(ordinal);
}

std::size_t evenly_spaced_bank(const Placement& placement, std::size_t ordinal) {
  return (ordinal - 1) * (placement.distance % placement.geometry.banks());
}

}  // namespace

const std::vector<Allocator>& all_allocators() {
  static const std::vector<Allocator> allocators = {
      {"default", nullptr},
      {"padded", abc_bank},
      {"offset", evenly_spaced_bank, false},
  };
  return allocators;
}

Layout::Layout(std::vector<ArraySpec> operands, std::int64_t worksets,
               std::vector<Placement> placements)
    : operands_(std::move(operands)), worksets_(worksets), placements_(std::move(placements)) {
  std::int64_t padding = kPage;
  for (const Placement& placement : placements_)
    padding = std::max<std::int64_t>(padding, placement.geometry.period());
  const std::int64_t margin = 2 * kGuardBytes + padding;
  std::size_t ordinal = 1;
  for (const ArraySpec& operand : operands_) {
    const std::int64_t slots =
        operand.fields * (operand.use == ArraySpec::kIndices ? std::ssize(placements_) : 1);
    const std::int64_t room = (INT64_MAX / 2 / worksets - starts_.back()) / slots - margin;
    if (operand.elements > room / operand.element_bytes)
      throw std::overflow_error("the arrays' size overflows 64 bits");
    const std::int64_t bytes = operand.elements * operand.element_bytes;
    slot_bytes_.push_back(bytes > 0 ? (bytes + margin + kPage - 1) / kPage * kPage : 0);
    starts_.push_back(starts_.back() + slots * slot_bytes_.back());
    first_ordinals_.push_back(ordinal);
    if (bytes > 0) ordinal += operand.fields;
  }
}

std::int64_t Layout::buffer_bytes(std::size_t buffer) const {
  const std::size_t operand = buffer % operands_.size();
  return starts_[operand + 1] - starts_[operand];
}

std::int64_t Layout::buffer_start(std::size_t buffer) const {
  return buffer / operands_.size() * starts_.back() + starts_[buffer % operands_.size()];
}

Region Layout::slot(std::int64_t workset, std::size_t operand, int field,
                    std::size_t placement) const {
  const ArraySpec& spec = operands_[operand];
  const std::int64_t copy = spec.use == ArraySpec::kIndices ? placement : 0;
  return {workset * operands_.size() + operand, (copy * spec.fields + field) * slot_bytes_[operand],
          slot_bytes_[operand] / spec.element_bytes, spec.element_bytes};
}

Region Layout::array_in(const Region& slot, int field, std::size_t placement,
                        std::uintptr_t buffer_address) const {
  const std::size_t operand = slot.buffer % operands_.size();
  const Placement& rule = placements_[placement];
  const std::uintptr_t earliest = buffer_address + slot.offset + kGuardBytes;
  const std::int64_t padding =
      rule.allocator->bank == nullptr
          ? kPageStarts.padding_to(earliest, 0)
          : rule.geometry.padding_to(earliest,
                                     rule.allocator->bank(rule, first_ordinals_[operand] + field));
  return {slot.buffer, slot.offset + kGuardBytes + padding, operands_[operand].elements,
          slot.element_bytes};
}

}  // namespace spatter
