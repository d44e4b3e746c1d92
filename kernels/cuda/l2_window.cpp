#include "kernels/cuda/l2_window.hpp"

#include <fmt/format.h>

#include <utility>

namespace spatter::cuda {

L2Window::L2Window(ByteRange range, Index source_bytes, int device, cudaStream_t stream)
    : stream_(stream), begin_(range.begin) {
  const Index most_aside = attribute(cudaDevAttrMaxPersistingL2CacheSize, device);
  const Index most_window = attribute(cudaDevAttrMaxAccessPolicyWindowSize, device);
  const Index bytes = std::min(range.end, source_bytes) - range.begin;
  if (most_aside == 0 || most_window == 0) {
    throw Skip("the card has no L2 persistence (it needs compute capability 8.0, and no MIG)");
  }
  if (bytes <= 0)
    throw Skip(fmt::format("--l2-persist starts past the source's {} bytes", source_bytes));
  if (bytes > most_window) {
    throw Skip(
        fmt::format("the card's largest L2 window is {} bytes, not {}; give --l2-persist a range",
                    most_window, bytes));
  }

  ensure(cudaDeviceGetLimit(&earlier_limit_, cudaLimitPersistingL2CacheSize), "cudaDeviceGetLimit");
  ensure(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, std::min(bytes, most_aside)),
         "cudaDeviceSetLimit");
  std::size_t aside = 0;  // the limit is only a hint
  ensure(cudaDeviceGetLimit(&aside, cudaLimitPersistingL2CacheSize), "cudaDeviceGetLimit");
  if (aside == 0)
    throw Skip("the driver set no L2 aside (under MPS that is fixed when the server starts)");

  // A window larger than the set-aside would evict itself, so only a part of it persists.
  const float ratio = std::min(1.0F, static_cast<float>(aside) / static_cast<float>(bytes));
  policy_.accessPolicyWindow = {nullptr, static_cast<std::size_t>(bytes), ratio,
                                cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
}

// After a failed launch these calls fail too, and there is nothing left to undo.
L2Window::~L2Window() {
  policy_.accessPolicyWindow.num_bytes = 0;
  cudaStreamSetAttribute(stream_, cudaStreamAttributeAccessPolicyWindow, &policy_);
  cudaCtxResetPersistingL2Cache();
  cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, earlier_limit_);
}

void L2Window::move_to(const void* source) {
  void* const start = static_cast<char*>(const_cast<void*>(source)) + begin_;
  if (std::exchange(policy_.accessPolicyWindow.base_ptr, start) == start) return;
  ensure(cudaStreamSetAttribute(stream_, cudaStreamAttributeAccessPolicyWindow, &policy_),
         "cudaStreamSetAttribute");
}

}  // namespace spatter::cuda
