#pragma once

#include <atomic>
#include <string>

#include "kernels/target_image.hpp"

namespace spatter {

/// The first fault that any thread of a check finds.
class Verdict {
 public:
  bool is_wrong() const { return wrong_.load(std::memory_order_relaxed); }
  void fail(const std::string& why) {
    if (!wrong_.exchange(true)) why_ = why;
  }
  /// Throws WrongResult if there was one.
  void raise() const {
    if (is_wrong()) throw WrongResult(why_);
  }

 private:
  std::atomic<bool> wrong_ = false;
  std::string why_;
};

}  // namespace spatter
