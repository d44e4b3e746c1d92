#include "kernels/cuda/runtime.hpp"

#include <fmt/format.h>

#include "kernels/job.hpp"
#include "text/number.hpp"

namespace spatter::cuda {

void ensure(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it for the next case, unless it is sticky
  throw std::runtime_error(
      fmt::format("{}: {} ({})", call, cudaGetErrorString(status), cudaGetErrorName(status)));
}

Allocation allocate(std::int64_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw NoRoom(fmt::format("needs {} of memory on the card, which cudaMalloc refused",
                             format_bytes(static_cast<double>(bytes))));
  }
  ensure(status, "cudaMalloc");
  return {memory, cudaFree};
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  ensure(cudaStreamCreate(&stream), "cudaStreamCreate");
  return {stream, cudaStreamDestroy};
}

Event make_event() {
  cudaEvent_t event = nullptr;
  ensure(cudaEventCreate(&event), "cudaEventCreate");
  return {event, cudaEventDestroy};
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  ensure(cudaDeviceGetAttribute(&value, which, device), "cudaDeviceGetAttribute");
  return value;
}

void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  ensure(cudaMemcpyAsync(to, from, bytes, kind, stream), "cudaMemcpyAsync");
  ensure(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

}  // namespace spatter::cuda
