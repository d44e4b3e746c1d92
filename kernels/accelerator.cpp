#include "kernels/accelerator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "text/number.hpp"

namespace spatter {
namespace {

bool is_worth_packing(Index elements, Index written) { return written < elements / 3; }

}  // namespace

std::string uuid_text(const void* bytes) {
  const std::span uuid(static_cast<const unsigned char*>(bytes), 16);
  return std::ranges::max(uuid) == 0 ? "" : fmt::format("{:02x}", fmt::join(uuid, ""));
}

Index lanes_across(Index row_bytes, Index unit_bytes) {
  constexpr Index kWarp = 32;
  return static_cast<Index>(
      std::bit_ceil(static_cast<std::uint64_t>(std::min(ceil_div(row_bytes, unit_bytes), kWarp))));
}

Split interleaved_split(const Pattern& pattern, Index items) {
  const Index each = pattern.target_length() * lanes_across(pattern.shape.row_bytes(), 16);
  return {.workers = std::clamp<Index>(items / each, 1, pattern.count),
          .sharers = pattern.slots(),
          .pitch = pattern.target_length() * pattern.slots()};
}

TargetImage DeviceMemory::fetch(const Region& array, Index written) {
  const Region guarded = with_guards(array);
  if (!is_worth_packing(array.elements, written)) {
    TargetImage image = TargetImage::whole(array);
    download(guarded, image.cells().data());
    return image;
  }
  std::vector<std::uint64_t> marks(ceil_div(guarded.elements, 64));
  mark(guarded, marks);
  TargetImage image = TargetImage::packed(array, std::move(marks));
  if (!image.cells().empty()) pack(guarded, image.group_starts(), image.cells());
  return image;
}

DeviceMemory::Room DeviceMemory::room_to_fetch(const Job& job, const Layout& layout) {
  const ArraySpec& target =
      *std::ranges::find(layout.operands(), ArraySpec::kWritten, &ArraySpec::use);
  const Index written = job.pattern.elements_scattered();
  if (!is_worth_packing(target.elements, written))
    return {0, target.element_bytes * target.elements};
  // A bit and a little for each cell.
  const Index bytes = target.elements / 7 + target.element_bytes * written;
  return {bytes, bytes};
}

}  // namespace spatter
