#include "profiler/counts/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/deck_writer.hpp"
#include "profiler/counts/profile.hpp"
#include "profiler/ptx/warp.hpp"
#include "text/input_error.hpp"

namespace spatter::profiler {

void Trace::add(const ptx::Request& request) {
  const std::int64_t elements =
      std::popcount(request.lanes) * (request.bytes / request.element_bytes);
  size_ += elements;
  if (size_ > kMostIndices) {
    throw InputError(
        fmt::format("a deck holds at most {} indices; export a smaller launch", kMostIndices));
  }
  charge_.add(2 * sizeof(std::int64_t) * elements);  // Here, and again while it is written.
  List* list = nullptr;
  const ptx::Buffer* previous = nullptr;
  ptx::for_each_lane(request.lanes, [&](unsigned lane) {
    const std::uint64_t address = request.addresses[lane];
    const ptx::Buffer* buffer = memory_.find(address);
    if (buffer != previous) {
      list = &lists_[{buffer->number(), request.access}];
      previous = buffer;
      if (list->offsets.empty()) list->buffer = buffer->name();
      list->element_bytes = std::min(list->element_bytes, request.element_bytes);
    }
    for (unsigned at = 0; at < request.bytes; at += request.element_bytes) {
      list->offsets.push_back(static_cast<std::int64_t>(address + at - buffer->address()));
    }
  });
}

void Trace::write_deck(std::ostream& out) const {
  DeckWriter writer(out);
  for (const auto& [key, list] : lists_) {
    const ptx::Access access = key.second;
    std::vector<Index> indices = list.offsets;
    // A deck has no type under 4 bytes. Counting words keeps the replay on the kernel's sectors.
    const unsigned unit = std::max(list.element_bytes, 4U);
    for (Index& index : indices) index >>= std::countr_zero(unit);
    Pattern pattern;
    pattern.length = std::ssize(indices);
    (access == ptx::Access::kLoad ? pattern.gather : pattern.scatter) =
        Side{IndexList(std::move(indices))};
    writer.start_entry(
        fmt::format("{} {}s of {} bytes{}", list.buffer, name_of(access), list.element_bytes,
                    unit == list.element_bytes ? "" : ", as 4-byte words"),
        pattern, access == ptx::Access::kAtomic);
    writer.add("type", unit == 4 ? "f32" : "f64");
  }
  writer.finish();
}

}  // namespace spatter::profiler
