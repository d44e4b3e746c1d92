// Allocations, copies and fills.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "tests/cuda_standin/runtime.hpp"

using namespace spatter::standin;

namespace {

constexpr double kBytesPerMicrosecond = 32;

struct Allocation {
  Gpu* gpu = nullptr;
  spatter::ptx::Buffer* buffer = nullptr;
};

Allocation allocation_at(const void* pointer) {
  for (Gpu& gpu : runtime().gpus) {
    if (auto* buffer = gpu.device.memory.find(reinterpret_cast<std::uintptr_t>(pointer)))
      return {&gpu, buffer};
  }
  return {};
}

bool is_on_device(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) >> spatter::ptx::kZoneBits >=
         spatter::ptx::kFirstBufferZone;
}

bool is_pinned(const void* pointer) {
  const auto* byte = static_cast<const std::uint8_t*>(pointer);
  auto block = runtime().pinned.upper_bound(byte);
  if (block == runtime().pinned.begin()) return false;
  --block;
  return byte < block->first + block->second;
}

std::uint8_t* bytes_behind(const void* pointer, std::size_t count) {
  if (!is_on_device(pointer)) return static_cast<std::uint8_t*>(const_cast<void*>(pointer));
  const std::span<std::uint8_t> bytes = device_bytes(pointer, count);
  require(!bytes.empty());
  return bytes.data();
}

// The manual's "API synchronization behavior": only pinned memory makes a copy asynchronous, but
// one to the device may be unfinished even when cudaMemcpy returns.
void copy(void* target, const void* source, std::size_t count, cudaMemcpyKind kind, Queue& queue,
          bool blocking) {
  if (count == 0) return;
  const int direction = 2 * is_on_device(source) + is_on_device(target);
  require(target != nullptr && source != nullptr &&
          (kind == cudaMemcpyDefault || kind == direction));
  std::uint8_t* to = bytes_behind(target, count);
  const std::uint8_t* from = bytes_behind(source, count);
  std::shared_ptr<std::vector<std::uint8_t>> staged;
  if (direction == cudaMemcpyHostToDevice && !is_pinned(source)) {
    if (blocking) wait_for(queue);
    staged = std::make_shared<std::vector<std::uint8_t>>(from, from + count);
  }
  queue.emplace_back([=] {
    std::memmove(to, staged ? staged->data() : from, count);
    runtime().microseconds += static_cast<double>(count) / kBytesPerMicrosecond;
  });
  const bool pageable_target = !is_on_device(target) && !is_pinned(target);
  if (pageable_target || (blocking && !staged && direction != cudaMemcpyDeviceToDevice))
    wait_for(queue);
}

}  // namespace

std::span<std::uint8_t> spatter::standin::device_bytes(const void* pointer, std::size_t count) {
  ptx::Buffer* buffer = allocation_at(pointer).buffer;
  if (buffer == nullptr) return {};
  const std::span<std::uint8_t> whole = buffer->contents();
  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(pointer) - buffer->address();
  if (offset > whole.size() || count > whole.size() - offset) return {};
  return whole.subspan(offset, count);
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return serve([&] {
    Gpu& gpu = current_gpu();
    const bool injected = settings().fault == Injected::kOutOfMemory && bytes >= 4096;
    require(!injected && bytes <= card().memory_bytes - gpu.allocated, cudaErrorMemoryAllocation);
    gpu.allocated += bytes;
    const std::uint64_t address =
        bytes == 0
            ? 0
            : gpu.device.memory.add("an allocation", std::vector<std::uint8_t>(bytes, kRubbish))
                  .address();
    std::memcpy(static_cast<void*>(pointer), &address, sizeof address);
  });
}

cudaError_t cudaFree(void* pointer) {
  return serve([&] {
    if (pointer == nullptr) return;
    const auto [gpu, buffer] = allocation_at(pointer);
    require(buffer != nullptr && buffer->address() == reinterpret_cast<std::uintptr_t>(pointer));
    wait_for_device(static_cast<int>(gpu - runtime().gpus.data()));
    gpu->allocated -= buffer->contents().size();
    gpu->device.memory.remove(*buffer);
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return serve([&] {
    *free = card().memory_bytes - current_gpu().allocated;
    *total = card().memory_bytes;
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return serve([&] {
    auto* block =
        static_cast<std::uint8_t*>(bytes <= 8 * card().memory_bytes ? std::malloc(bytes) : nullptr);
    require(block != nullptr, cudaErrorMemoryAllocation);
    std::fill_n(block, bytes, kRubbish);
    runtime().pinned[block] = bytes;
    *pointer = block;
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  const cudaError_t error = cudaMallocHost(pointer, bytes);
  if (error != cudaSuccess || (flags & cudaHostAllocMapped) == 0) return error;
  return serve([&] {
    current_gpu().device.memory.map("mapped memory", {static_cast<std::uint8_t*>(*pointer), bytes});
  });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return serve([&] {
    const auto address = reinterpret_cast<std::uintptr_t>(host);
    require(flags == 0 && current_gpu().device.memory.translate(address) != address);
    *device = host;
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve([&] {
    if (pointer == nullptr) return;
    wait_for_device(current_device());
    require(runtime().pinned.erase(static_cast<std::uint8_t*>(pointer)) == 1);
    for (Gpu& gpu : runtime().gpus) {
      spatter::ptx::Memory& memory = gpu.device.memory;
      if (auto* buffer = memory.find(memory.translate(reinterpret_cast<std::uintptr_t>(pointer))))
        memory.remove(*buffer);
    }
    std::free(pointer);
  });
}

cudaError_t cudaMemcpy(void* target, const void* source, size_t count, cudaMemcpyKind kind) {
  return serve([&] { copy(target, source, count, kind, *stream_of(nullptr).queue, true); });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return serve([&] { copy(target, source, count, kind, *stream_of(stream).queue, false); });
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t count, cudaStream_t stream) {
  return serve([&] {
    const std::span<std::uint8_t> bytes = device_bytes(target, count);
    require(bytes.size() == count);
    stream_of(stream).queue->emplace_back([=] {
      std::fill(bytes.begin(), bytes.end(), value);
      runtime().microseconds += static_cast<double>(count) / kBytesPerMicrosecond;
    });
  });
}

cudaError_t cudaMemset(void* target, int value, size_t count) {
  return cudaMemsetAsync(target, value, count, nullptr);
}
