#include "profiler/counts/traced_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "profiler/counts/profile.hpp"
#include "text/columns.hpp"
#include "text/input_error.hpp"

namespace spatter::profiler {
namespace {

using Offsets = std::vector<std::int64_t>;

// Whether instruction m reaches member m of the same structures as the others, and they reach all
// the members. An entry with a width moves its rows in the widest pieces that they divide into, so
// that must be what the kernel does.
bool are_members(const std::vector<Offsets>& members, std::int64_t bytes) {
  const std::int64_t size = bytes * std::ssize(members);
  if (std::min<std::int64_t>(size & -size, 16) != bytes || size > 4 * kLargestWidth) return false;
  for (std::int64_t m = 0; m < std::ssize(members); ++m) {
    const auto is_member = [&](std::int64_t first, std::int64_t own) {
      return first % size == 0 && own == first + m * bytes;
    };
    if (!std::ranges::equal(members[0], members[m], is_member)) return false;
  }
  return true;
}

}  // namespace

void TracedList::add(const ptx::Instruction& instruction, unsigned index_bytes,
                     std::int64_t offset) {
  if (std::ssize(offsets_) == kMostIndices) {
    throw InputError(
        fmt::format("a deck holds at most {} indices; export a smaller launch", kMostIndices));
  }
  if (runs_.empty() || runs_.back().instruction != &instruction)
    runs_.push_back({&instruction, 0, index_bytes});
  ++runs_.back().length;
  offsets_.push_back(offset);
}

void TracedList::keep_only(const std::set<const ptx::Instruction*>& instructions) {
  std::size_t from = 0;
  std::size_t to = 0;
  for (const Run& run : runs_) {
    if (instructions.contains(run.instruction)) {
      for (std::size_t i = 0; i < run.length; ++i) offsets_[to++] = offsets_[from + i];
    }
    from += run.length;
  }
  offsets_.resize(to);
  std::erase_if(runs_, [&](const Run& run) { return !instructions.contains(run.instruction); });
}

std::vector<Offsets> TracedList::offsets_of_each_instruction() const {
  std::map<const ptx::Instruction*, Offsets> parts;
  auto next = offsets_.begin();
  for (const Run& run : runs_) {
    Offsets& part = parts[run.instruction];
    part.insert(part.end(), next, next + run.length);
    next += run.length;
  }
  std::vector<Offsets> all;
  all.reserve(parts.size());
  for (auto& [instruction, part] : parts) all.push_back(std::move(part));
  std::ranges::sort(all, {}, [](const Offsets& part) { return part[0]; });
  return all;
}

TracedEntry TracedList::entry() const {
  // A deck has no type under 4 bytes. Counting words keeps the replay on the kernel's sectors.
  TracedEntry entry{{buffer_}, {}, std::max(element_bytes_, 4U)};
  entry.lane_bytes = bytes_;
  std::int64_t row_bytes = std::max(bytes_, 4U);
  if (auto members = offsets_of_each_instruction(); bytes_ >= 4 && are_members(members, bytes_)) {
    row_bytes *= std::ssize(members);
    entry.indices = std::move(members[0]);
  } else {
    entry.indices = offsets_;
  }
  entry.width = row_bytes / entry.element_bytes;
  for (Index& index : entry.indices) {
    index = index / row_bytes - (index % row_bytes < 0);
    if (!std::in_range<std::int32_t>(index)) entry.index_bytes = 8;
  }
  for (const Run& run : runs_) entry.index_bytes = std::max(entry.index_bytes, run.index_bytes);
  return entry;
}

void TracedEntry::write(DeckWriter& writer, std::string_view place, ptx::Access access) const {
  Pattern pattern;
  pattern.length = std::ssize(indices);
  (access == ptx::Access::kLoad ? pattern.gather : pattern.scatter) =
      Side{IndexList(std::vector(indices))};
  writer.start_entry(
      fmt::format("{} {}s of {}{} in {}", place, name_of(access), counted(lane_bytes, "byte"),
                  lane_bytes < 4 ? ", as 4-byte words," : "", fmt::join(buffers, ", ")),
      pattern, access == ptx::Access::kAtomic);
  writer.add("type", element_bytes == 4 ? "f32" : "f64");
  writer.add("index", index_bytes == 4 ? "i32" : "i64");
  if (width > 1) writer.add("width", width);
  if (buffers.size() > 1) writer.add("fields", std::ssize(buffers));
}

std::vector<TracedEntry> entries_of(std::span<const TracedList* const> lists) {
  std::vector<TracedEntry> entries;
  for (const TracedList* list : lists) {
    TracedEntry entry = list->entry();
    const auto twin = std::ranges::find_if(entries, [&](const TracedEntry& other) {
      return std::ssize(other.buffers) < kMostFields && other.lane_bytes == entry.lane_bytes &&
             other.element_bytes == entry.element_bytes && other.width == entry.width &&
             other.indices == entry.indices;
    });
    if (twin == entries.end()) {
      entries.push_back(std::move(entry));
    } else {
      twin->buffers.push_back(entry.buffers[0]);
    }
  }
  return entries;
}

}  // namespace spatter::profiler
