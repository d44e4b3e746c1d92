// The state that all calls share, and errors.

#include "tests/cuda_standin/runtime.hpp"

#include <mutex>
#include <utility>

namespace spatter::standin {
namespace {

struct Failure {
  cudaError_t error;
};

thread_local cudaError_t last_error = cudaSuccess;

// What every call returns for as long as the process lives.
cudaError_t standing_error() {
  const Injected fault = settings().fault;
  if (fault == Injected::kNoDriver || fault == Injected::kOldDriver)
    return cudaErrorInsufficientDriver;
  return fault == Injected::kNoDevice ? cudaErrorNoDevice : runtime().lasting_error;
}

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* text;
};

// Programs may look for the runtime's own words.
const ErrorText& text_of(cudaError_t error) {
#define ROW(error, text) \
  ErrorText { error, #error, text }
  static constexpr ErrorText kTexts[] = {
      ROW(cudaErrorUnknown, "unknown error"),
      ROW(cudaSuccess, "no error"),
      ROW(cudaErrorInvalidValue, "invalid argument"),
      ROW(cudaErrorMemoryAllocation, "out of memory"),
      ROW(cudaErrorInvalidConfiguration, "invalid configuration argument"),
      ROW(cudaErrorInsufficientDriver,
          "CUDA driver version is insufficient for CUDA runtime version"),
      ROW(cudaErrorInvalidDeviceFunction, "invalid device function"),
      ROW(cudaErrorNoDevice, "no CUDA-capable device is detected"),
      ROW(cudaErrorInvalidDevice, "invalid device ordinal"),
      ROW(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
      ROW(cudaErrorInvalidResourceHandle, "invalid resource handle"),
      ROW(cudaErrorNotReady, "device not ready"),
      ROW(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
      ROW(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
      ROW(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
      ROW(cudaErrorMisalignedAddress, "misaligned address"),
      ROW(cudaErrorLaunchFailure, "unspecified launch failure"),
      ROW(cudaErrorNotSupported, "operation not supported"),
  };
#undef ROW
  for (const ErrorText& text : kTexts) {
    if (text.error == error) return text;
  }
  return kTexts[0];
}

}  // namespace

Runtime& runtime() {
  // Never destroyed: the destructors of a program's statics may still make calls.
  static auto* const state = [] {
    auto* result = new Runtime;
    // The second device's addresses start far above the first's, so a pointer works on one only.
    ptx::Memory& second = result->gpus[1].device.memory;
    for (int i = 0; device_count() > 1 && i < 1 << 16; ++i) second.remove(second.add(""));
    result->gpus[1].default_stream.device = 1;
    return result;
  }();
  return *state;
}

int device_count() {
  const Injected fault = settings().fault;
  return fault == Injected::kTwoDevices || fault == Injected::kTwinDevices ? 2 : 1;
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

void require(bool condition, cudaError_t error) {
  if (!condition) throw Failure{error};
}

cudaError_t serve(const std::function<void()>& body) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  try {
    require(standing_error() == cudaSuccess, standing_error());
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    if (failure.error != cudaErrorNotReady) last_error = failure.error;
    return failure.error;
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

Stream& stream_of(cudaStream_t handle) {
  if (handle == nullptr) return current_gpu().default_stream;
  const auto found = runtime().streams.find(handle);
  require(found != runtime().streams.end(), cudaErrorInvalidResourceHandle);
  return found->second;
}

void wait_for(Queue& queue, const std::function<bool()>& done) {
  while (!queue.empty() && !(done && done()) && runtime().lasting_error == cudaSuccess) {
    const std::function<void()> work = std::move(queue.front());
    queue.pop_front();
    work();
  }
  require(runtime().lasting_error == cudaSuccess, runtime().lasting_error);
}

void wait_for_device(int device) {
  for (const auto& [handle, stream] : runtime().streams) {
    if (stream.device == device) wait_for(*stream.queue);
  }
  wait_for(*runtime().gpus[device].default_stream.queue);
}

}  // namespace spatter::standin

using namespace spatter::standin;

cudaError_t cudaPeekAtLastError() {
  return standing_error() != cudaSuccess ? standing_error() : last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).text; }
