// Allocations: on the device, pinned and managed.

#include <algorithm>

#include "profiler/runtime/runtime.hpp"

using namespace spatter::runtime;
namespace ptx = spatter::ptx;

namespace {

constexpr std::size_t kAlignment = 256;
constexpr std::size_t kPitchAlignment = 512;

std::pair<Gpu*, ptx::Buffer*> allocation_at(const void* pointer) {
  for (Gpu& gpu : state().gpus) {
    const ptx::Memory& memory = gpu.device.memory;
    if (ptx::Buffer* buffer = memory.find(memory.translate(address_of(pointer))))
      return {&gpu, buffer};
  }
  return {};
}

// New memory holds zeros, and takes no room for as long as nothing writes to it.
void fill_new(std::span<std::uint8_t> bytes) {
  if (policy().fill() != 0) std::ranges::fill(bytes, policy().fill());
}

void* allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Gpu& gpu = current_gpu();
  const std::string name = policy().name_allocation(bytes, cudaMemoryTypeDevice);
  require(bytes <= card().memory_bytes - gpu.allocated, cudaErrorMemoryAllocation);
  ptx::Buffer& buffer = gpu.device.memory.add(name);
  buffer.give_zeros(bytes);
  fill_new(buffer.contents());
  gpu.allocated += bytes;
  gpu.allocations.insert(&buffer);
  return std::bit_cast<void*>(buffer.address());
}

void map(void* start, HostBlock block, const std::string& name) {
  // From an aligned address, in the same page, so that sectors fall where they would on a card.
  const std::size_t lead = address_of(start) % kAlignment;
  for (Gpu& gpu : state().gpus) {
    ptx::Buffer& buffer = gpu.device.memory.add(name);
    buffer.lend({static_cast<std::uint8_t*>(start) - lead, lead + block.bytes});
    gpu.device.memory.map(buffer);
  }
  state().host_blocks[address_of(start)] = std::move(block);
}

void unmap(void* start, cudaMemoryType type, bool is_ours) {
  const auto block = state().host_blocks.find(address_of(start));
  require(block != state().host_blocks.end() && block->second.type == type &&
          block->second.owned.has_value() == is_ours);
  wait_for_device(current_device());
  state().host_blocks.erase(block);
  for (Gpu& gpu : state().gpus) {
    ptx::Memory& memory = gpu.device.memory;
    if (ptx::Buffer* buffer = memory.find(memory.translate(address_of(start))))
      memory.remove(*buffer);
  }
}

void* allocate_on_host(std::size_t bytes, cudaMemoryType type) {
  if (bytes == 0) return nullptr;
  const std::string name = policy().name_allocation(bytes, type);
  require(bytes <= 8 * card().memory_bytes, cudaErrorMemoryAllocation);
  ptx::Zeros owned(bytes, kAlignment);
  fill_new(owned.bytes());
  void* const start = owned.bytes().data();
  map(start, {bytes, type, std::move(owned)}, name);
  return start;
}

}  // namespace

const HostBlock* spatter::runtime::host_block_at(const void* pointer) {
  const auto below = state().host_blocks.lower_bound(address_of(pointer));
  const bool holds = below != state().host_blocks.end() &&
                     address_of(pointer) - below->first < below->second.bytes;
  return holds ? &below->second : nullptr;
}

std::span<std::uint8_t> spatter::runtime::device_bytes(const void* pointer, std::size_t count) {
  const auto [gpu, buffer] = allocation_at(pointer);
  if (buffer == nullptr) return {};
  const std::span<std::uint8_t> whole = buffer->contents();
  const std::uint64_t offset =
      gpu->device.memory.translate(address_of(pointer)) - buffer->address();
  if (offset > whole.size() || count > whole.size() - offset) return {};
  return whole.subspan(offset, count);
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return serve([&] { *pointer = allocate(bytes); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return serve([&] {
    *pitch = (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
    std::size_t bytes = 0;
    require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes),
            cudaErrorMemoryAllocation);
    *pointer = allocate(bytes);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  *pitched = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width,
                         extent.height * extent.depth);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return serve([&] { *pointer = allocate_on_host(bytes, cudaMemoryTypeManaged); });
}

cudaError_t cudaFree(void* pointer) {
  return serve([&] {
    if (pointer == nullptr) return;
    if (!is_on_device(pointer)) return unmap(pointer, cudaMemoryTypeManaged, true);
    const auto [gpu, buffer] = allocation_at(pointer);
    require(buffer != nullptr && buffer->address() == address_of(pointer) &&
            gpu->allocations.contains(buffer));
    wait_for_device(gpu->default_stream.device);
    gpu->allocated -= buffer->contents().size();
    gpu->allocations.erase(buffer);
    gpu->device.memory.remove(*buffer);
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t /*stream*/) {
  return cudaMalloc(pointer, bytes);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t /*stream*/) { return cudaFree(pointer); }

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve([&] {
    require(device >= 0 && device < std::ssize(state().gpus), cudaErrorInvalidDevice);
    *pool = reinterpret_cast<cudaMemPool_t>(&state().gpus[device]);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return serve_hint();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*kept_bytes*/) {
  return serve_hint();
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return serve([&] {
    *free = card().memory_bytes - current_gpu().allocated;
    *total = card().memory_bytes;
  });
}

// With unified addressing, all pinned memory is mapped, at the host's own addresses.
cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return serve([&] { *pointer = allocate_on_host(bytes, cudaMemoryTypeHost); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return cudaMallocHost(pointer, bytes);
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve([&] {
    if (pointer != nullptr) unmap(pointer, cudaMemoryTypeHost, true);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return serve([&] {
    require(pointer != nullptr && bytes > 0);
    require(host_block_at(pointer) == nullptr, cudaErrorHostMemoryAlreadyRegistered);
    map(pointer, {bytes, cudaMemoryTypeHost, {}},
        policy().name_allocation(bytes, cudaMemoryTypeHost));
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve([&] { unmap(pointer, cudaMemoryTypeHost, false); });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return serve([&] {
    require(flags == 0 && host_block_at(host) != nullptr);
    *device = host;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve([&] {
    *attributes = {};
    const Gpu* gpu = allocation_at(pointer).first;
    attributes->device = gpu != nullptr ? gpu->default_stream.device : cudaInvalidDeviceId;
    if (gpu == nullptr) return;
    const HostBlock* block = host_block_at(pointer);
    attributes->type = block != nullptr ? block->type : cudaMemoryTypeDevice;
    attributes->devicePointer = const_cast<void*>(pointer);
    if (block != nullptr) attributes->hostPointer = attributes->devicePointer;
  });
}

// Managed memory lies in one place here.
#if CUDART_VERSION >= 13000
using Location = cudaMemLocation;
cudaError_t cudaMemPrefetchAsync(const void* /*pointer*/, size_t /*count*/, Location /*to*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
  return serve_hint();
}
#else
using Location = int;
cudaError_t cudaMemPrefetchAsync(const void* /*pointer*/, size_t /*count*/, Location /*to*/,
                                 cudaStream_t /*stream*/) {
  return serve_hint();
}
#endif

cudaError_t cudaMemAdvise(const void* /*pointer*/, size_t /*count*/, cudaMemoryAdvise /*advice*/,
                          Location /*location*/) {
  return serve_hint();
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* /*pointer*/, size_t /*count*/,
                                     unsigned /*flags*/) {
  return serve_hint();
}
