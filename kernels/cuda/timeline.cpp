#include "kernels/cuda/timeline.hpp"

#include "kernels/accelerator.hpp"
#include "kernels/cuda/support_kernels.hpp"

namespace spatter::cuda {
namespace {

// About 20 ms. A profiler makes launches wait for their kernels, and the release then never comes.
constexpr Index kLongestHoldCycles = 40'000'000;

Allocation allocate_flag() {
  void* flag = nullptr;
  ensure(cudaHostAlloc(&flag, sizeof(Hold), cudaHostAllocMapped), "cudaHostAlloc");
  return {flag, cudaFreeHost};
}

}  // namespace

Timeline::Timeline() : flag_(allocate_flag()) {
  ensure(cudaHostGetDevicePointer(&flag_on_card_, flag_.get(), 0), "cudaHostGetDevicePointer");
}

double Timeline::time(Index count, const std::function<void(Index)>& launch_one) {
  volatile Hold& hold = *static_cast<Hold*>(flag_.get());
  // Earlier work, such as a fill, might be waited for by a later call while the hold is on.
  ensure(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
  hold.is_released = 0;
  hold.has_timed_out = 0;
  try {
    launch(hold_kernel(), 1, 1, stream(), flag_on_card_, kLongestHoldCycles);
    ensure(cudaEventRecord(start_.get(), stream()), "cudaEventRecord");
    for (Index number = 0; number < count; ++number) {
      if (number == kMostHeldLaunches) hold.is_released = 1;
      launch_one(number);
    }
    ensure(cudaEventRecord(stop_.get(), stream()), "cudaEventRecord");
  } catch (...) {
    hold.is_released = 1;
    throw;
  }
  hold.is_released = 1;
  ensure(cudaEventSynchronize(stop_.get()), "the kernel");
  if (hold.has_timed_out != 0) ++early_starts_;
  float milliseconds = 0;
  ensure(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
  return milliseconds * 1e-3;
}

}  // namespace spatter::cuda
