#include "allocators/layout.hpp"

#include <algorithm>
#include <stdexcept>

namespace spatter {
namespace {

constexpr std::int64_t kPage = 4096;
constexpr std::int64_t kWord = 8;
constexpr abc::geometry kPageStarts(1, kPage);

}  // namespace

const Allocator kDefaultAllocator{"default", nullptr};
const Allocator kPaddedAllocator{"padded", [](const Placement& placement, std::size_t ordinal) {
                                   return placement.geometry.assigned_bank(ordinal);
                                 }};
const Allocator kOffsetAllocator{"offset", [](const Placement& placement, std::size_t ordinal) {
                                   return (ordinal - 1) *
                                          (placement.distance % placement.geometry.banks());
                                 }};

Layout::Layout(std::vector<std::int64_t> elements, std::int64_t worksets,
               const Placement& placement)
    : elements_(std::move(elements)), worksets_(worksets), placement_(placement) {
  const std::int64_t margin =
      2 * kGuard * kWord + std::max<std::int64_t>(kPage, placement.geometry.period());
  std::size_t ordinal = 0;
  for (const std::int64_t count : elements_) {
    const std::int64_t room = INT64_MAX / 2 / worksets - starts_.back() - margin;
    if (count > room / kWord) throw std::overflow_error("the arrays' size overflows 64 bits");
    ordinals_.push_back(count > 0 ? ++ordinal : 0);
    const std::int64_t pages = count > 0 ? (count * kWord + margin + kPage - 1) / kPage : 0;
    starts_.push_back(starts_.back() + pages * kPage);
  }
}

std::int64_t Layout::offset_in_slot(std::size_t array, std::uintptr_t slot_address) const {
  const std::uintptr_t earliest = slot_address + kGuard * kWord;
  const auto rule = placement_.allocator->bank;
  return kGuard * kWord + static_cast<std::int64_t>(
                              rule == nullptr ? kPageStarts.padding_to(earliest, 0)
                                              : placement_.geometry.padding_to(
                                                    earliest, rule(placement_, ordinals_[array])));
}

}  // namespace spatter
