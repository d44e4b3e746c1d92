#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/results/explanation.hpp"
#include "patterns/index_list.hpp"

// The rules of docs/explain.md, which name a pattern's limit from what was measured.
namespace spatter::explain {

/// Times are for one access, on one thread of a CPU or on a whole GPU. A gain is how many times
/// faster an access became; it is absent if it was not measured, and names no cause unless its
/// whole interval is above 1.
struct Evidence {
  bool is_host = true;
  double nanoseconds = 0;
  std::optional<Interval> apart_gain = {};   ///< when workers share no line that they write
  std::optional<Interval> huge_gain = {};    ///< on huge pages
  std::optional<Interval> cached_gain = {};  ///< on elements that stay in the nearest cache
  bool lacks_huge_pages = false;             ///< they were asked for, and not granted
  bool has_atomics = false;

  // As in Locality.
  double far_bytes = 0;
  double scattered_lines = 0;
  Index line_bytes = 64;
  double memory_bytes_per_second = 0;
  std::optional<double> stream_bytes_per_second = {};
  std::string last_cache = {};  ///< its name, if it holds the whole footprint

  /// From Chase. It is measured only when the limit is known to be latency.
  struct Latency {
    double nanoseconds;
    double most_in_flight;
  };
  std::optional<Latency> latency = {};
};

Limit limit_of(const Evidence& evidence);

}  // namespace spatter::explain
