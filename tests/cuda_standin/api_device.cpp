// Versions, devices and their limits.

#include <cstdio>
#include <utility>

#include "tests/cuda_standin/runtime.hpp"

using namespace spatter::standin;

namespace {

bool can_persist() { return settings().fault != Injected::kNoL2Persistence; }

cudaDeviceProp properties_of(int device) {
  require(device >= 0 && device < device_count(), cudaErrorInvalidDevice);
  cudaDeviceProp p{};
  const int model = settings().fault == Injected::kTwinDevices ? 0 : device;
  std::snprintf(p.name, sizeof p.name, "PTX interpreter %c (no GPU)", 'A' + model);
  p.uuid.bytes[0] = static_cast<char>(1 + device);
  p.pciBusID = 1 + device;
  p.major = can_persist() ? 9 : 7;
  p.minor = can_persist() ? 0 : 5;
  p.multiProcessorCount = card().multiprocessors;
  p.warpSize = spatter::ptx::kWarpSize;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024;
  p.maxThreadsDim[2] = 64;
  p.maxGridSize[0] = INT32_MAX;
  p.maxGridSize[1] = p.maxGridSize[2] = 65535;
  p.maxThreadsPerMultiProcessor = 2048;
  p.maxBlocksPerMultiProcessor = 32;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.sharedMemPerBlock = p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = kSharedBytes;
  p.totalConstMem = 65536;
  p.totalGlobalMem = card().memory_bytes;
  p.memoryBusWidth = 64;
  p.unifiedAddressing = p.canMapHostMemory = 1;
  p.l2CacheSize = card().l2_bytes;
  p.persistingL2CacheMaxSize = can_persist() ? card().persisting_bytes : 0;
  p.accessPolicyMaxWindowSize = can_persist() ? card().window_bytes : 0;
  return p;
}

int attribute_of(cudaDeviceAttr attribute, const cudaDeviceProp& p) {
  constexpr int kKilohertz = 1'000'000;
  const std::pair<cudaDeviceAttr, int> values[] = {
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrWarpSize, p.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, kSharedBytes},
      {cudaDevAttrClockRate, kKilohertz},
      {cudaDevAttrMemoryClockRate, kKilohertz},
      {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth},
      {cudaDevAttrL2CacheSize, p.l2CacheSize},
      {cudaDevAttrMaxPersistingL2CacheSize, p.persistingL2CacheMaxSize},
      {cudaDevAttrMaxAccessPolicyWindowSize, p.accessPolicyMaxWindowSize},
      {cudaDevAttrCanMapHostMemory, p.canMapHostMemory},
      {cudaDevAttrEccEnabled, p.ECCEnabled},
      {cudaDevAttrIntegrated, p.integrated},
      {cudaDevAttrKernelExecTimeout, 0},
      {cudaDevAttrComputeMode, cudaComputeModeDefault},
      {cudaDevAttrPciBusId, p.pciBusID}};
  for (const auto& [known, value] : values) {
    if (known == attribute) return value;
  }
  give_up("it lacks the device attribute " + std::to_string(attribute));
}

std::size_t& limit_of(cudaLimit limit) {
  if (limit == cudaLimitMaxL2FetchGranularity) return current_gpu().fetch_bytes;
  if (limit != cudaLimitPersistingL2CacheSize)
    give_up("it lacks the limit " + std::to_string(limit));
  require(can_persist(), cudaErrorUnsupportedLimit);
  return current_gpu().persisting_bytes;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  const Injected fault = settings().fault;
  *version = fault == Injected::kNoDriver
                 ? 0
                 : CUDART_VERSION - (fault == Injected::kOldDriver ? 1000 : 0);
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return serve([&] { *count = device_count(); });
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

// Both limits are hints: the set-aside is rounded up to whole ways, so it has to be read back.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve([&] {
    std::size_t& setting = limit_of(limit);
    const bool persisting = limit == cudaLimitPersistingL2CacheSize;
    require(std::cmp_less_equal(value, persisting ? card().persisting_bytes : 128));
    setting = persisting ? spatter::round_up(static_cast<std::int64_t>(value), card().l2_bytes / 16)
                         : value;
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return serve([] { require(can_persist(), cudaErrorNotSupported); });
}
