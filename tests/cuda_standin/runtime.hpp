#pragma once

// A stand-in for the CUDA runtime, for tests only: it hands each launch to the PTX interpreter.
// It follows NVIDIA's manual, and takes the least convenient behaviour that the manual allows:
// work runs only when something waits for it, new memory holds rubbish, and the host cannot read
// device pointers. A call that it lacks fails to link. It shows nothing of ptxas, races, caches or
// speed; its clock counts instructions.

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "profiler/ptx/device.hpp"
#include "tests/cuda_standin/settings.hpp"

namespace spatter::standin {

inline constexpr std::uint8_t kRubbish = 0xcd;

/// What has been asked of a stream, and is not yet done.
using Queue = std::deque<std::function<void()>>;

struct Stream {
  int device = 0;
  std::shared_ptr<Queue> queue;
  cudaAccessPolicyWindow window{};
};

struct Gpu {
  ptx::Device device{4 * card().memory_bytes + (std::uint64_t{4} << 30)};
  std::size_t allocated = 0;
  std::size_t persisting_bytes = 0;
  std::size_t fetch_bytes = 64;
  /// Streams that synchronise with the default one share its queue.
  Stream default_stream{0, std::make_shared<Queue>()};
};

struct Runtime {
  std::array<Gpu, 2> gpus;
  std::map<cudaStream_t, Stream> streams;
  std::map<const std::uint8_t*, std::size_t> pinned;
  /// A kernel's failure spoils the process: every later call returns it.
  cudaError_t lasting_error = cudaSuccess;
  double microseconds = 0;
  std::uint64_t events_reached = 0;
};

Runtime& runtime();
int device_count();
int& current_device();
inline Gpu& current_gpu() { return runtime().gpus[current_device()]; }

/// Ends the call that is being served, with `error`, unless `condition` holds.
void require(bool condition, cudaError_t error = cudaErrorInvalidValue);

/// Serves one call of the API: under the lock, if there is a driver, and noting its error.
cudaError_t serve(const std::function<void()>& body);

Stream& stream_of(cudaStream_t handle);
/// Runs the queue until it is empty or `done`, then reports a kernel's failure.
void wait_for(Queue& queue, const std::function<bool()>& done = {});
void wait_for_device(int device);

/// The bytes on the host behind a range of device memory; empty if it lies in no allocation.
std::span<std::uint8_t> device_bytes(const void* pointer, std::size_t count);

}  // namespace spatter::standin
