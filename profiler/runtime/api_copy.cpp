// Copies and fills: plain, pitched, and of variables.

#include <algorithm>
#include <cstring>

#include "profiler/runtime/registry.hpp"

using namespace spatter::runtime;

namespace {

constexpr double kBytesPerMicrosecond = 32;

std::uint8_t* bytes_behind(const void* pointer, std::size_t count) {
  if (!is_on_device(pointer)) return static_cast<std::uint8_t*>(const_cast<void*>(pointer));
  const std::span<std::uint8_t> bytes = device_bytes(pointer, count);
  require(!bytes.empty());
  return bytes.data();
}

bool is_pageable(const void* pointer) {
  return !is_on_device(pointer) && host_block_at(pointer) == nullptr;
}

// The manual's "API synchronization behavior": only pinned memory makes a copy asynchronous, but
// one to the device may be unfinished even when cudaMemcpy returns.
void copy(void* target, const void* source, std::size_t count, cudaMemcpyKind kind,
          const Stream& stream, bool blocking) {
  if (count == 0) return;
  const int direction = 2 * is_on_device(source) + is_on_device(target);
  require(target != nullptr && source != nullptr &&
          (kind == cudaMemcpyDefault || kind == direction || !policy().is_exacting));
  std::uint8_t* to = bytes_behind(target, count);
  const std::uint8_t* from = bytes_behind(source, count);
  std::shared_ptr<std::vector<std::uint8_t>> staged;
  if (defers(stream) && !is_pageable(target) && is_pageable(source)) {
    if (blocking) wait_for(*stream.queue);
    staged = std::make_shared<std::vector<std::uint8_t>>(from, from + count);
  }
  submit(stream, [=] {
    std::memmove(to, staged ? staged->data() : from, count);
    state().microseconds += static_cast<double>(count) / kBytesPerMicrosecond;
  });
  if (is_pageable(target) || (blocking && !staged && direction != cudaMemcpyDeviceToDevice))
    wait_for(*stream.queue);
}

void copy_rows(void* target, std::size_t target_pitch, const void* source, std::size_t source_pitch,
               std::size_t width, std::size_t height, cudaMemcpyKind kind, const Stream& stream,
               bool blocking) {
  require(width <= target_pitch && width <= source_pitch, cudaErrorInvalidPitchValue);
  for (std::size_t row = 0; row < height; ++row) {
    copy(static_cast<char*>(target) + row * target_pitch,
         static_cast<const char*>(source) + row * source_pitch, width, kind, stream, blocking);
  }
}

void copy_planes(const cudaMemcpy3DParms& p, const Stream& stream, bool blocking) {
  for (std::size_t z = 0; z < p.extent.depth; ++z) {
    const auto start = [&](const cudaPitchedPtr& array, const cudaPos& at) {
      return static_cast<char*>(array.ptr) + ((at.z + z) * array.ysize + at.y) * array.pitch + at.x;
    };
    copy_rows(start(p.dstPtr, p.dstPos), p.dstPtr.pitch, start(p.srcPtr, p.srcPos), p.srcPtr.pitch,
              p.extent.width, p.extent.height, p.kind, stream, blocking);
  }
}

void* inside(const void* symbol, std::size_t offset) {
  return std::bit_cast<void*>(variable_of(symbol).address() + offset);
}

}  // namespace

cudaError_t cudaMemcpy(void* target, const void* source, size_t count, cudaMemcpyKind kind) {
  return serve([&] { copy(target, source, count, kind, stream_of(nullptr), true); });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return serve([&] { copy(target, source, count, kind, stream_of(stream), false); });
}

cudaError_t cudaMemcpyPeer(void* target, int /*target_device*/, const void* source,
                           int /*source_device*/, size_t count) {
  return cudaMemcpy(target, source, count, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void* target, int /*target_device*/, const void* source,
                                int /*source_device*/, size_t count, cudaStream_t stream) {
  return cudaMemcpyAsync(target, source, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpy2D(void* target, size_t target_pitch, const void* source, size_t source_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return serve([&] {
    copy_rows(target, target_pitch, source, source_pitch, width, height, kind, stream_of(nullptr),
              true);
  });
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source,
                              size_t source_pitch, size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return serve([&] {
    copy_rows(target, target_pitch, source, source_pitch, width, height, kind, stream_of(stream),
              false);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return serve([&] { copy_planes(*parameters, stream_of(nullptr), true); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return serve([&] { copy_planes(*parameters, stream_of(stream), false); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t count, size_t offset,
                               cudaMemcpyKind kind) {
  return serve(
      [&] { copy(inside(symbol, offset), source, count, kind, stream_of(nullptr), true); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t count,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return serve(
      [&] { copy(inside(symbol, offset), source, count, kind, stream_of(stream), false); });
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, size_t count, size_t offset,
                                 cudaMemcpyKind kind) {
  return serve(
      [&] { copy(target, inside(symbol, offset), count, kind, stream_of(nullptr), true); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, size_t count, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return serve(
      [&] { copy(target, inside(symbol, offset), count, kind, stream_of(stream), false); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return serve([&] { *pointer = inside(symbol, 0); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return serve([&] { *bytes = variable_of(symbol).contents().size(); });
}

cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return serve([&] {
    require(width <= pitch, cudaErrorInvalidPitchValue);
    for (std::size_t row = 0; row < height; ++row) {
      const auto bytes = device_bytes(static_cast<char*>(target) + row * pitch, width);
      require(bytes.size() == width);
      submit(stream_of(stream), [=] {
        if (width > 0) std::memset(bytes.data(), value, width);
        state().microseconds += static_cast<double>(width) / kBytesPerMicrosecond;
      });
    }
  });
}

cudaError_t cudaMemset2D(void* target, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(target, pitch, value, width, height, nullptr);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr target, int value, cudaExtent extent,
                              cudaStream_t stream) {
  cudaError_t error = cudaSuccess;
  for (std::size_t z = 0; z < extent.depth && error == cudaSuccess; ++z) {
    error = cudaMemset2DAsync(static_cast<char*>(target.ptr) + z * target.ysize * target.pitch,
                              target.pitch, value, extent.width, extent.height, stream);
  }
  return error;
}

cudaError_t cudaMemset3D(cudaPitchedPtr target, int value, cudaExtent extent) {
  return cudaMemset3DAsync(target, value, extent, nullptr);
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t count, cudaStream_t stream) {
  return cudaMemset2DAsync(target, count, value, count, 1, stream);
}

cudaError_t cudaMemset(void* target, int value, size_t count) {
  return cudaMemsetAsync(target, value, count, nullptr);
}
