#pragma once

// A stand-in for the CUDA runtime, which hands each launch to the PTX interpreter. It follows
// NVIDIA's manual; the host cannot read device pointers. It shows nothing of ptxas, races, caches
// or speed: its clock counts instructions.

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "profiler/runtime/policy.hpp"

namespace spatter::runtime {

/// What has been asked of a stream, and is not yet done.
using Queue = std::deque<std::function<void()>>;

struct Stream {
  int device = 0;
  std::shared_ptr<Queue> queue;
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  cudaAccessPolicyWindow window{};
};

struct Gpu {
  explicit Gpu(int number)
      : device(policy().memory_budget), default_stream{number, std::make_shared<Queue>()} {}

  ptx::Device device;
  /// Streams that synchronise with the default one share its queue.
  Stream default_stream;
  std::set<ptx::Buffer*> allocations;
  std::size_t allocated = 0;
  /// Each variable's buffer, and what it holds after a reset.
  std::vector<std::pair<ptx::Buffer*, std::vector<std::uint8_t>>> variables;
  std::map<cudaLimit, std::size_t> limits;
  unsigned flags = cudaDeviceMapHost;
};

/// Memory of the host that kernels can reach.
struct HostBlock {
  std::size_t bytes = 0;
  cudaMemoryType type = cudaMemoryTypeHost;
  std::optional<ptx::Zeros> owned;  ///< Nothing if the program has only registered it.
};

struct Runtime {
  std::recursive_timed_mutex mutex;  ///< Held throughout a call, and so while a kernel runs.
  std::deque<Gpu> gpus;
  std::map<cudaStream_t, Stream> streams;
  std::map<std::uintptr_t, HostBlock, std::greater<>> host_blocks;
  /// A kernel's failure spoils the process: every later call returns it.
  cudaError_t lasting_error = cudaSuccess;
  double microseconds = 0;
  std::uint64_t events_reached = 0;
};

Runtime& state();
int& current_device();
inline Gpu& current_gpu() { return state().gpus[current_device()]; }
inline const Card& card() { return policy().cards[current_device()]; }

/// Ends the call that is being served, with `error`, unless `condition` holds.
void require(bool condition, cudaError_t error = cudaErrorInvalidValue);
[[noreturn]] void give_up(const std::string& cause);

/// Serves one call of the API: under the lock, if there is a driver, and noting its error.
cudaError_t serve(const std::function<void()>& body);
/// Serves a call that only tunes a real card.
cudaError_t serve_hint();

/// Null if there is no such stream.
Stream* find_stream(cudaStream_t handle);
Stream& stream_of(cudaStream_t handle);
/// Whether new work would lie in the stream until something waits for it.
bool defers(const Stream& stream);
/// Runs `work` after what the stream already holds: at once, if it can.
void submit(const Stream& stream, std::function<void()> work);
/// Runs the queue until it is empty or `done`, then reports a kernel's failure.
void wait_for(Queue& queue, const std::function<bool()>& done = {});
void wait_for_device(int device);

inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}
inline bool is_on_device(const void* pointer) {
  return address_of(pointer) >> ptx::kZoneBits >= ptx::kFirstBufferZone;
}
/// The pinned or managed block that `pointer` lies in, or null.
const HostBlock* host_block_at(const void* pointer);
/// The host's bytes behind a range that kernels can reach; empty if it lies in no allocation.
std::span<std::uint8_t> device_bytes(const void* pointer, std::size_t count);

}  // namespace spatter::runtime
