#pragma once

#include <functional>

namespace spatter {

/// From now on Ctrl-C, SIGTERM, and what schedulers and terminals send before they kill, only ask
/// the program to stop. If it is still running 1.5 s later, it is ended for it. A second signal
/// ends it at once. Either way the exit code is 128 + the signal.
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
