#pragma once

// The paper's score and classes, as pure functions of a buffer's visit counts.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace spatter::profiler {

/// A region is an aligned sector: what a GPU moves between its caches and memory.
inline constexpr std::int64_t kRegionBytes = 32;

struct Region {
  std::int64_t number;  ///< Counted from the buffer's start.
  std::uint64_t visits;
};

/// Regions that were read, in order of address.
using Regions = std::span<const Region>;

/// Bytes [begin, end) from the start of a buffer.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

/// The frequently accessed address range: with +1 for each region of `frequent` visits or more
/// and -1 for the others, the run with the largest positive sum; of equals the shortest, then the
/// lowest. It may be empty.
Regions frequent_range(Regions regions, std::uint64_t frequent);

/// `range` if it fits in `bytes`, or else the part that does and has the most reloads.
Regions best_part(Regions range, std::int64_t bytes);

/// The visits that are not a region's first.
std::uint64_t reloads(Regions regions);

ByteRange bytes_of(Regions regions);

/// One row of the paper's table.
struct Score {
  std::uint64_t faar_regions = 0;
  std::uint64_t total_regions = 0;

  /// Neither exists where nothing was read.
  std::optional<double> frequency_score() const;
  std::optional<std::string_view> class_name() const;
};

}  // namespace spatter::profiler
