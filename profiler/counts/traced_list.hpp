#pragma once

// From the addresses of one source line to the entries of a deck.

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "patterns/deck_writer.hpp"
#include "profiler/ptx/observer.hpp"

namespace spatter::profiler {

/// Each index stands for `width` elements in each of the buffers.
struct TracedEntry {
  std::vector<std::string> buffers;
  std::vector<Index> indices;
  unsigned element_bytes = 4;
  Index width = 1;
  unsigned index_bytes = 4;
  unsigned lane_bytes = 4;  ///< What a lane moves in one request.

  /// Starts the entry, whose name opens with `place`.
  void write(DeckWriter& writer, std::string_view place, ptx::Access access) const;
};

/// The accesses of one size that a line makes to one buffer, in order.
class TracedList {
 public:
  /// Here, and again while it is written.
  static constexpr std::uint64_t kBytesForAnAccess = 24;

  TracedList(std::string buffer, const ptx::Request& request)
      : buffer_(std::move(buffer)), bytes_(request.bytes), element_bytes_(request.element_bytes) {}

  /// `index_bytes` is 0 if the address is computed. Throws InputError past kMostIndices.
  void add(const ptx::Instruction& instruction, unsigned index_bytes, std::int64_t offset);
  void keep_only(const std::set<const ptx::Instruction*>& instructions);
  bool empty() const { return offsets_.empty(); }

  TracedEntry entry() const;

 private:
  // Neighbours in `offsets_` that come from one instruction.
  struct Run {
    const ptx::Instruction* instruction;
    std::uint32_t length;
    unsigned index_bytes;
  };

  std::vector<std::vector<std::int64_t>> offsets_of_each_instruction() const;

  std::string buffer_;
  unsigned bytes_;
  unsigned element_bytes_;
  std::vector<std::int64_t> offsets_;
  std::vector<Run> runs_;
};

/// Lists that reach the same indices of several buffers make one entry.
std::vector<TracedEntry> entries_of(std::span<const TracedList* const> lists);

}  // namespace spatter::profiler
