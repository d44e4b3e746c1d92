// Streams and events.

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "profiler/runtime/runtime.hpp"

using namespace spatter::runtime;

namespace {

constexpr int kHighestPriority = -5;

/// One cudaEventRecord.
struct Mark {
  std::weak_ptr<Queue> queue;
  std::optional<double> microseconds;
};

struct Event {
  int device = 0;
  bool timed = true;
  std::shared_ptr<Mark> mark;
};

std::map<cudaEvent_t, Event>& events() {
  static auto* const all = new std::map<cudaEvent_t, Event>;
  return *all;
}

Event& event_of(cudaEvent_t handle) {
  const auto found = events().find(handle);
  require(found != events().end(), cudaErrorInvalidResourceHandle);
  return found->second;
}

// Never the same twice, so that the use of a destroyed one is caught.
template <class Handle>
Handle new_handle() {
  static std::uintptr_t last = 0x1000;
  return std::bit_cast<Handle>(last += 8);
}

void reach(const std::shared_ptr<Mark>& mark) {
  if (const auto queue = mark ? mark->queue.lock() : nullptr) {
    wait_for(*queue, [&] { return mark->microseconds.has_value(); });
  }
}

void check_window(const cudaAccessPolicyWindow& window) {
  if (window.num_bytes == 0) return;
  require(card().can_persist() && std::cmp_less_equal(window.num_bytes, card().window_bytes));
  require(window.hitRatio >= 0 && window.hitRatio <= 1 &&
          window.missProp != cudaAccessPropertyPersisting);
  require(!device_bytes(window.base_ptr, window.num_bytes).empty());
}

}  // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serve([&] {
    require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
    *stream = new_handle<cudaStream_t>();
    state().streams[*stream] = {
        current_device(),
        flags == cudaStreamDefault ? stream_of(nullptr).queue : std::make_shared<Queue>(), flags,
        std::clamp(priority, kHighestPriority, 0)};
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return serve([&] {
    if (lowest != nullptr) *lowest = 0;
    if (highest != nullptr) *highest = kHighestPriority;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serve([&] { *priority = stream_of(stream).priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serve([&] { *device = stream_of(stream).device; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serve([&] { *flags = stream_of(stream).flags; });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve([&] {
    require(stream != nullptr, cudaErrorInvalidResourceHandle);
    wait_for(*stream_of(stream).queue);
    state().streams.erase(stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return serve([&] { wait_for(*stream_of(stream).queue); });
}

// A program that polls would wait for ever if asking did no work.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve([&] {
    stream_of(stream);
    *status = cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return serve([&] { submit(stream_of(stream), [=] { function(data); }); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
  return serve([&] { submit(stream_of(stream), [=] { callback(stream, cudaSuccess, data); }); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return serve([&] { submit(stream_of(stream), [mark = event_of(event).mark] { reach(mark); }); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  if (attribute != cudaStreamAttributeAccessPolicyWindow) return serve_hint();
  return serve([&] {
    check_window(value->accessPolicyWindow);
    stream_of(stream).window = value->accessPolicyWindow;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve([&] {
    *event = new_handle<cudaEvent_t>();
    events()[*event] = {current_device(), (flags & cudaEventDisableTiming) == 0, nullptr};
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve([&] { require(events().erase(event) == 1, cudaErrorInvalidResourceHandle); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return serve([&] {
    require(event_of(event).device == stream_of(stream).device, cudaErrorInvalidResourceHandle);
    const auto mark = event_of(event).mark =
        std::make_shared<Mark>(Mark{stream_of(stream).queue, {}});
    submit(stream_of(stream), [mark] {
      mark->microseconds = state().microseconds;
      ++state().events_reached;
    });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serve([&] { reach(event_of(event).mark); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return serve([&] {
    const auto time_of = [](const Event& event) {
      require(event.timed && event.mark, cudaErrorInvalidResourceHandle);
      require(event.mark->microseconds.has_value(), cudaErrorNotReady);
      return event.mark->microseconds.value_or(0);
    };
    *milliseconds = static_cast<float>((time_of(event_of(end)) - time_of(event_of(start))) / 1000);
  });
}
