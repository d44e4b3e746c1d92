#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

// Checked calls of the CUDA runtime, and owners for its handles.
namespace spatter::cuda {

/// Throws std::runtime_error, naming the call.
void ensure(cudaError_t status, const char* call);

using Allocation = std::unique_ptr<void, cudaError_t (*)(void*)>;
using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

/// Throws NoRoom if the card has no room.
Allocation allocate(std::int64_t bytes);
Stream make_stream();
Event make_event();

int attribute(cudaDeviceAttr which, int device);

/// Copies, and waits for the stream.
void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);

template <class... Arguments>
void launch(const void* kernel, std::int64_t blocks, std::int64_t threads, cudaStream_t stream,
            Arguments... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  ensure(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)),
                          dim3(static_cast<unsigned>(threads)), pointers, 0, stream),
         "cudaLaunchKernel");
}

}  // namespace spatter::cuda
