#pragma once

#include "kernels/cuda/runtime.hpp"
#include "kernels/job.hpp"

namespace spatter::cuda {

/// Sets aside part of the L2 for a range of a source array, and undoes that when it ends.
class L2Window {
 public:
  /// Throws Skip, with the reason, where the card or the array does not allow it.
  L2Window(ByteRange range, Index source_bytes, int device, cudaStream_t stream);
  L2Window(const L2Window&) = delete;
  L2Window& operator=(const L2Window&) = delete;
  ~L2Window();

  /// Applies to the stream's later launches.
  void move_to(const void* source);

 private:
  cudaStream_t stream_;
  Index begin_;
  std::size_t earlier_limit_ = 0;
  cudaStreamAttrValue policy_{};
};

}  // namespace spatter::cuda
