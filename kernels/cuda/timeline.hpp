#pragma once

#include <functional>

#include "kernels/cuda/runtime.hpp"

namespace spatter::cuda {

/// A stream, and the means to time launches on it.
class Timeline {
 public:
  Timeline();

  cudaStream_t stream() const { return stream_.get(); }

  /// The seconds that `launch(0)` ... `launch(count - 1)` take on the card, back to back. The
  /// stream is held until they are queued, so the host's latency is left out.
  double time(std::int64_t count, const std::function<void(std::int64_t)>& launch);
  /// How often the hold timed out first.
  std::int64_t early_starts() const { return early_starts_; }

 private:
  Allocation flag_;  // pinned host memory, which the card reads and writes
  void* flag_on_card_ = nullptr;
  Stream stream_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::int64_t early_starts_ = 0;
};

}  // namespace spatter::cuda
