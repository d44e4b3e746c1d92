#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

namespace spatter::profiler {

/// When to report progress: short runs say nothing, and long ones ever less, so a log stays short.
class ProgressClock {
 public:
  /// The seconds since the start, if it is time for a line.
  std::optional<double> due() {
    const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    if (seconds < next_) return std::nullopt;
    next_ = seconds + std::max(2.0, seconds / 4);
    return seconds;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  double next_ = 2;
};

}  // namespace spatter::profiler
