// The state that all calls share, and errors.

#include "profiler/runtime/runtime.hpp"

#include <cstdlib>
#include <utility>

namespace spatter::runtime {
namespace {

struct Failure {
  cudaError_t error;
};

thread_local cudaError_t last_error = cudaSuccess;

// What every call returns for as long as the process lives.
cudaError_t standing_error() {
  return policy().standing_error != cudaSuccess ? policy().standing_error : state().lasting_error;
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
      ROW(cudaErrorInvalidPitchValue, "invalid pitch argument"),
      ROW(cudaErrorInvalidSymbol, "invalid device symbol"),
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
      ROW(cudaErrorAssert, "device-side assert triggered"),
      ROW(cudaErrorHostMemoryAlreadyRegistered,
          "part or all of the requested memory range is already mapped"),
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

Runtime& state() {
  // Never destroyed: the destructors of a program's statics may still make calls.
  static auto* const shared = [] {
    auto* result = new Runtime;
    for (int number = 0; number < std::ssize(policy().cards); ++number) {
      // Each device's addresses start far above the last one's, so a pointer works on one only.
      ptx::Memory& memory = result->gpus.emplace_back(number).device.memory;
      for (int i = 0; i < number << 16; ++i) memory.remove(memory.add(""));
    }
    return result;
  }();
  return *shared;
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

void require(bool condition, cudaError_t error) {
  if (!condition) throw Failure{error};
}

void give_up(const std::string& cause) {
  policy().give_up(cause);
  std::abort();
}

cudaError_t serve(const std::function<void()>& body) {
  const std::lock_guard lock(state().mutex);
  try {
    require(standing_error() == cudaSuccess, standing_error());
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    if (failure.error != cudaErrorNotReady) last_error = failure.error;
    return failure.error;
  } catch (const ptx::Fault& fault) {
    policy().on_budget_spent(fault);
    std::abort();
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

cudaError_t serve_hint() {
  return serve([] {});
}

Stream* find_stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread)
    return &current_gpu().default_stream;
  const auto found = state().streams.find(handle);
  return found == state().streams.end() ? nullptr : &found->second;
}

Stream& stream_of(cudaStream_t handle) {
  Stream* const stream = find_stream(handle);
  require(stream != nullptr, cudaErrorInvalidResourceHandle);
  return *stream;
}

bool defers(const Stream& stream) { return policy().is_exacting || !stream.queue->empty(); }

void submit(const Stream& stream, std::function<void()> work) {
  if (defers(stream)) {
    stream.queue->push_back(std::move(work));
  } else {
    work();
  }
}

void wait_for(Queue& queue, const std::function<bool()>& done) {
  while (!queue.empty() && !(done && done()) && state().lasting_error == cudaSuccess) {
    const std::function<void()> work = std::move(queue.front());
    queue.pop_front();
    work();
  }
  require(state().lasting_error == cudaSuccess, state().lasting_error);
}

void wait_for_device(int device) {
  for (const auto& [handle, stream] : state().streams) {
    if (stream.device == device) wait_for(*stream.queue);
  }
  wait_for(*state().gpus[device].default_stream.queue);
}

}  // namespace spatter::runtime

using namespace spatter::runtime;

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
