// Versions, devices and their limits.

#include <algorithm>
#include <cstdio>
#include <utility>

#include "profiler/runtime/runtime.hpp"

using namespace spatter::runtime;

namespace {

constexpr int kKilohertz = 1'000'000;

cudaDeviceProp properties_of(int device) {
  require(device >= 0 && device < std::ssize(policy().cards), cudaErrorInvalidDevice);
  const Card& model = policy().cards[device];
  cudaDeviceProp p{};
  model.name.copy(p.name, sizeof p.name - 1);
  p.uuid.bytes[0] = static_cast<char>(1 + device);
  p.pciBusID = 1 + device;
  p.major = model.architecture / 10;
  p.minor = model.architecture % 10;
  p.multiProcessorCount = model.multiprocessors;
  p.warpSize = spatter::ptx::kWarpSize;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024;
  p.maxThreadsDim[2] = 64;
  p.maxGridSize[0] = INT32_MAX;
  p.maxGridSize[1] = p.maxGridSize[2] = 65535;
  p.maxThreadsPerMultiProcessor = 2048;
  p.maxBlocksPerMultiProcessor = 32;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.sharedMemPerBlock = kSharedBytes;
  p.sharedMemPerBlockOptin = kMostSharedBytes;
  p.reservedSharedMemPerBlock = kReservedSharedBytes;
  p.sharedMemPerMultiprocessor = kMostSharedBytes + kReservedSharedBytes;
  p.totalConstMem = 65536;
  p.totalGlobalMem = model.memory_bytes;
  p.memPitch = INT32_MAX;
  p.textureAlignment = 512;
  p.memoryBusWidth = 64;
  p.unifiedAddressing = p.canMapHostMemory = p.managedMemory = p.concurrentManagedAccess = 1;
  p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = p.memoryPoolsSupported = 1;
  p.concurrentKernels = p.asyncEngineCount = p.streamPrioritiesSupported = 1;
  p.l2CacheSize = model.l2_bytes;
  p.persistingL2CacheMaxSize = model.can_persist() ? model.persisting_bytes : 0;
  p.accessPolicyMaxWindowSize = model.can_persist() ? model.window_bytes : 0;
#if CUDART_VERSION < 13000
  p.clockRate = p.memoryClockRate = kKilohertz;
  p.deviceOverlap = 1;
#endif
  return p;
}

int attribute_of(cudaDeviceAttr attribute, const cudaDeviceProp& p) {
  const std::pair<cudaDeviceAttr, std::int64_t> values[] = {
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrWarpSize, p.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, p.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, kSharedBytes},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock},
      {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
      {cudaDevAttrTotalConstantMemory, p.totalConstMem},
      {cudaDevAttrMaxPitch, p.memPitch},
      {cudaDevAttrTextureAlignment, p.textureAlignment},
      {cudaDevAttrClockRate, kKilohertz},
      {cudaDevAttrMemoryClockRate, kKilohertz},
      {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth},
      {cudaDevAttrL2CacheSize, p.l2CacheSize},
      {cudaDevAttrMaxPersistingL2CacheSize, p.persistingL2CacheMaxSize},
      {cudaDevAttrMaxAccessPolicyWindowSize, p.accessPolicyMaxWindowSize},
      {cudaDevAttrPciBusId, p.pciBusID}};
  for (const auto& [known, value] : values) {
    if (known == attribute) return static_cast<int>(value);
  }
  // The rest are 0: features that it lacks, the default compute mode, and the first PCI domain.
  for (const cudaDeviceAttr feature :
       {cudaDevAttrUnifiedAddressing, cudaDevAttrCanMapHostMemory, cudaDevAttrManagedMemory,
        cudaDevAttrConcurrentManagedAccess, cudaDevAttrHostRegisterSupported,
        cudaDevAttrCanUseHostPointerForRegisteredMem, cudaDevAttrMemoryPoolsSupported,
        cudaDevAttrConcurrentKernels, cudaDevAttrAsyncEngineCount, cudaDevAttrGpuOverlap,
        cudaDevAttrStreamPrioritiesSupported}) {
    if (feature == attribute) return 1;
  }
  require(attribute > 0 && attribute < cudaDevAttrMax);
  return 0;
}

std::size_t& limit_of(cudaLimit limit) {
  require(limit != cudaLimitPersistingL2CacheSize || card().can_persist(),
          cudaErrorUnsupportedLimit);
  const std::size_t initial = limit == cudaLimitMaxL2FetchGranularity ? 64 : 0;
  return current_gpu().limits.try_emplace(limit, initial).first->second;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  *version = policy().driver_version;
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return serve([&] { *count = static_cast<int>(policy().cards.size()); });
}

cudaError_t cudaGetDevice(int* device) {
  return serve([&] { *device = current_device(); });
}

cudaError_t cudaSetDevice(int device) {
  return serve([&] {
    properties_of(device);
    current_device() = device;
  });
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return serve([&] { properties_of(device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return serve([&] { *properties = properties_of(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return serve([&] { *value = attribute_of(attribute, properties_of(device)); });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return serve([&] {
    require(std::snprintf(text, length, "0000:%02X:00.0", properties_of(device).pciBusID) < length);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return serve([] { wait_for_device(current_device()); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve([&] { *value = limit_of(limit); });
}

// Limits are hints: the set-aside is rounded up to whole ways, so it has to be read back.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve([&] {
    std::size_t& setting = limit_of(limit);
    require(limit != cudaLimitMaxL2FetchGranularity || value <= 128);
    if (limit == cudaLimitPersistingL2CacheSize) {
      require(std::cmp_less_equal(value, card().persisting_bytes));
      value = spatter::round_up(static_cast<std::int64_t>(value), card().l2_bytes / 16);
    }
    setting = value;
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return serve([] { require(card().can_persist(), cudaErrorNotSupported); });
}

cudaError_t cudaDeviceReset() {
  const std::lock_guard lock(state().mutex);
  cudaDeviceSynchronize();
  state().lasting_error = cudaSuccess;
  cudaGetLastError();
  return serve([] {
    Gpu& gpu = current_gpu();
    for (spatter::ptx::Buffer* buffer : std::exchange(gpu.allocations, {}))
      gpu.device.memory.remove(*buffer);
    gpu.allocated = 0;
    gpu.limits.clear();
    for (const auto& [buffer, initial] : gpu.variables) {
      const auto bytes = buffer->contents();
      std::fill(std::copy(initial.begin(), initial.end(), bytes.begin()), bytes.end(), 0);
    }
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve([&] { current_gpu().flags = flags | cudaDeviceMapHost; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve([&] { *flags = current_gpu().flags; });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wishes*/) {
  return serve([&] { *device = 0; });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int /*device*/, int /*peer*/) {
  return serve([&] { *can = 0; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return serve_hint(); }

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*width*/) { return serve_hint(); }

// Declared in a header that not every toolkit has, or no longer at all.
extern "C" {

cudaError_t cudaProfilerStart() {
  return serve([] {
    wait_for_device(current_device());
    policy().on_profiler_call(true);
  });
}

cudaError_t cudaProfilerStop() {
  return serve([] {
    wait_for_device(current_device());
    policy().on_profiler_call(false);
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
}
