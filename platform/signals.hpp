#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>

namespace spatter {

/// Ctrl-C, SIGTERM, and what schedulers and terminals send before they kill.
inline constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};

/// Tells a second request to stop from an echo of the first. It is safe in a signal handler.
class StopRequests {
 public:
  enum class Kind { kFirst, kEcho, kSecond };

  Kind add(int signal);
  /// 0 until there is one.
  int first_signal() const { return first_signal_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<int> first_signal_ = 0;
  std::atomic<Clock::time_point> first_time_ = Clock::time_point::max();
};

/// From now on kStopSignals only ask the program to stop. If it is still running 1.5 s later, it is
/// ended for it. A second signal ends it at once. Either way the exit code is 128 + the signal.
void catch_signals();

/// The signal that asked the program to stop, or 0.
int pending_signal();

/// While it lives, `save` is called, from another thread, before a slow program is ended.
class BeforeForcedExit {
 public:
  explicit BeforeForcedExit(std::function<void()> save);
  BeforeForcedExit(const BeforeForcedExit&) = delete;
  BeforeForcedExit& operator=(const BeforeForcedExit&) = delete;
  ~BeforeForcedExit();
};

}  // namespace spatter
