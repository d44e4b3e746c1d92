#include "harness/explain/limit.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "text/number.hpp"

namespace spatter::explain {
namespace {

constexpr double kDecisiveGain = 1.5;  // the cause takes a third of the time
constexpr double kNotableGain = 1.2;
// Of STREAM. Scattered lines come nearly as fast as it where few cores cannot fill the memory's
// channels, and are still waited for one by one.
constexpr double kFullWhenOrdered = 0.6;
constexpr double kFullWhenScattered = 1.0;
constexpr double kFewFarBytes = 1;

double sure(const std::optional<Interval>& gain) { return gain && gain->low > 1 ? gain->value : 1; }

// Whether the loop is not decisively faster in the nearest cache.
bool is_slow_when_cached(const Evidence& e) {
  return e.cached_gain && e.cached_gain->value < kDecisiveGain;
}

bool is_scattered(const Evidence& e) {
  return 2 * e.scattered_lines * static_cast<double>(e.line_bytes) > e.far_bytes;
}

double stream_share(const Evidence& e) {
  return e.memory_bytes_per_second / e.stream_bytes_per_second.value_or(INFINITY);
}

std::string traffic(const Evidence& e) {
  return fmt::format("its lines come from memory at {} GB/s, {:.0f}% of the {} GB/s of a copy",
                     figure(e.memory_bytes_per_second / 1e9), 100 * stream_share(e),
                     figure(e.stream_bytes_per_second.value_or(0) / 1e9));
}

std::string sharing(const Evidence& e) {
  return fmt::format("it is {:.2f}x as fast when no two threads write to the same line",
                     e.apart_gain->value);
}

std::string paging(const Evidence& e) {
  return fmt::format("it is {:.2f}x as fast on huge pages", e.huge_gain->value);
}

std::string when_cached(const Evidence& e) {
  return fmt::format("{} ns an access, against {} ns for the same loop in {}",
                     figure(e.nanoseconds), figure(e.nanoseconds / e.cached_gain->value),
                     e.is_host ? "L1" : "L2");
}

// Little's law: the misses in flight are their rate times their latency.
std::string waiting(const Evidence& e) {
  if (!e.latency)
    return e.cached_gain ? when_cached(e) : fmt::format("{} ns an access", figure(e.nanoseconds));
  const double misses =
      is_scattered(e) ? e.scattered_lines : e.far_bytes / static_cast<double>(e.line_bytes);
  const double in_flight = misses * e.latency->nanoseconds / e.nanoseconds;
  return fmt::format(
      "{} ns an access{} against {} ns of latency: about {:.{}f} misses in flight, where {} {:.0f}",
      figure(e.nanoseconds),
      std::abs(misses - 1) < 0.05 ? "" : fmt::format(", with {} misses,", figure(misses)),
      figure(e.latency->nanoseconds), in_flight, in_flight < 2 ? 1 : 0,
      e.is_host ? "pointer chasing on this core keeps" : "pointer chasing on this device keeps",
      e.latency->most_in_flight);
}

Limit first_that_holds(const Evidence& e) {
  const double apart = sure(e.apart_gain);
  const double huge = sure(e.huge_gain);
  if (apart >= std::max(kDecisiveGain, huge))
    return {"contention", "The limit is contention: " + sharing(e)};
  // Under a hypervisor, huge pages win back only part of the walks. With the data in the core's own
  // caches, there is little else to wait for.
  if (huge >= (e.far_bytes < kFewFarBytes ? kNotableGain : kDecisiveGain))
    return {"tlb", "The limit is the TLB: " + paging(e)};
  if (stream_share(e) >= (is_scattered(e) ? kFullWhenScattered : kFullWhenOrdered))
    return {"bandwidth", "The limit is bandwidth: " + traffic(e)};
  if (e.far_bytes < kFewFarBytes || is_slow_when_cached(e)) {
    return {"core",
            fmt::format("The limit is the core{}: {}{}", e.has_atomics ? ", with its atomics" : "",
                        e.cached_gain ? when_cached(e) : waiting(e),
                        e.far_bytes < kFewFarBytes ? ", and the data stays in its caches" : "")};
  }
  if (!is_scattered(e) && !e.last_cache.empty()) {
    return {"bandwidth",
            fmt::format("The limit is the bandwidth of {}, which it reads in order: {}",
                        e.last_cache, e.cached_gain ? when_cached(e) : waiting(e))};
  }
  return {"latency", "The limit is latency: " + waiting(e)};
}

}  // namespace

Limit limit_of(const Evidence& e) {
  Limit limit = first_that_holds(e);
  const auto add = [&](std::string_view lead, const std::string& text) {
    limit.evidence += fmt::format(". {}: {}", lead, text);
  };
  if (limit.name != "contention" && sure(e.apart_gain) >= kNotableGain)
    add("Contention counts too", sharing(e));
  if (limit.name != "tlb" && sure(e.huge_gain) >= kNotableGain)
    add("The TLB counts too", paging(e));
  if (limit.name != "bandwidth" && stream_share(e) >= kFullWhenOrdered)
    add("Bandwidth is close behind", traffic(e));
  if (limit.name == "bandwidth" && is_slow_when_cached(e))
    add("The core is close behind", when_cached(e));
  if (limit.name == "core" && sure(e.cached_gain) >= kDecisiveGain)
    add("The measurements disagree", "it is that much slower than in L1 with no cause found");
  if (e.cached_gain && e.cached_gain->high < 1 / kNotableGain)
    add("This is in doubt", "the loop was slower in the nearest cache, as on a busy machine");
  if (limit.name == "latency" && !is_scattered(e))
    add("This is not clear-cut", "most of its lines come in order, but well below a copy's rate");
  if (e.lacks_huge_pages) add("The TLB's part is unknown", "huge pages were not granted");
  if (!e.stream_bytes_per_second) add("Bandwidth was not tested", "there is no STREAM baseline");
  limit.evidence += '.';
  return limit;
}

}  // namespace spatter::explain
