#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace spatter {

/// While it lives, a second thread calls `look`, at once and then every `period`. A sensor that is
/// read between passes would see an idle device.
class Poller {
 public:
  Poller(std::chrono::milliseconds period, std::function<void()> look)
      : thread_([period, look = std::move(look)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any timer;
          do {
            look();
          } while (!timer.wait_for(lock, stop, period, [&] { return stop.stop_requested(); }));
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace spatter
