// Launches, and what a kernel's registers and shared memory allow.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "profiler/runtime/registry.hpp"

using namespace spatter::runtime;
namespace ptx = spatter::ptx;

namespace {

constexpr double kMicrosecondsPerLaunch = 5;

// Each quarter of a multiprocessor has 512 registers for each lane, and hands them out in eights.
std::size_t warps_that_fit(const Kernel& kernel) {
  return 4 * (512 / spatter::round_up(std::max(kernel.registers, 32), 8));
}

int most_threads(const Kernel& kernel) {
  const auto bound = kernel.program.kernel->largest_block.value_or(ptx::Dim3{1024}).volume();
  return static_cast<int>(std::min(bound, warps_that_fit(kernel) * ptx::kWarpSize));
}

cudaError_t error_of(ptx::Fault::Kind kind) {
  using Kind = ptx::Fault::Kind;
  if (kind == Kind::kIllegalAddress || kind == Kind::kSharedAddress) return cudaErrorIllegalAddress;
  if (kind == Kind::kMisalignedAddress) return cudaErrorMisalignedAddress;
  if (kind == Kind::kAssertion) return cudaErrorAssert;
  return kind == Kind::kTrap ? cudaErrorLaunchFailure : cudaErrorLaunchTimeout;
}

bool points_to_pinned_memory(const ptx::Segment& parameters) {
  for (std::size_t at = 0; at + sizeof(void*) <= parameters.bytes.size(); at += sizeof(void*)) {
    const void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), &parameters.bytes[at], sizeof pointer);
    const HostBlock* block = host_block_at(pointer);
    if (block != nullptr && block->type == cudaMemoryTypeHost) return true;
  }
  return false;
}

void execute(const Task& task) {
  try {
    const ptx::Work work = policy().run(task, state().gpus[task.device].device);
    state().microseconds += kMicrosecondsPerLaunch + static_cast<double>(work.warp_instructions);
  } catch (const ptx::Fault& fault) {
    state().lasting_error = error_of(fault.kind());
  }
}

// A launch may come from the destructor of a static, after those of thread_local objects.
thread_local std::array<cudaLaunchConfig_t, 16> configurations;
thread_local std::size_t pushed = 0;

}  // namespace

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t handle) {
  return serve([&] {
    const Kernel& kernel = kernel_of(stub);
    const ptx::Program& program = kernel.program;
    const auto refuse = [&](cudaError_t error, const std::string& cause) {
      policy().on_refused(program, cause);
      require(false, error);
    };
    const Stream* const found = find_stream(handle);
    if (found == nullptr || found->device != current_device())
      refuse(cudaErrorInvalidResourceHandle, "its stream is not one of this device's");
    const Stream& stream = stream_of(handle);
    if (shared_bytes > kernel.most_dynamic_shared_bytes) {
      refuse(cudaErrorInvalidValue,
             fmt::format("the kernel may have at most {} bytes of dynamic shared memory",
                         kernel.most_dynamic_shared_bytes));
    }
    ptx::Launch launch{{grid.x, grid.y, grid.z},
                       {block.x, block.y, block.z},
                       shared_bytes,
                       {},
                       policy().step_budget,
                       policy().fill()};
    if (const auto obstacle = ptx::launch_obstacle(program, launch))
      refuse(cudaErrorInvalidConfiguration, *obstacle);
    if (launch.block.volume() > warps_that_fit(kernel) * ptx::kWarpSize) {
      refuse(
          cudaErrorLaunchOutOfResources,
          fmt::format("its registers allow at most {} threads in a block", most_threads(kernel)));
    }
    policy().admit(program);
    launch.parameters.assign(program.parameter_bytes, launch.fill, ptx::kKnown);
    for (const ptx::Parameter& parameter : program.parameters) {
      std::memcpy(&launch.parameters.bytes[parameter.offset], *arguments++,
                  parameter.declaration->bytes);
    }
    const auto work = [task = Task{program, launch, stream.device, stream.window.num_bytes}] {
      execute(task);
    };
    if (!points_to_pinned_memory(launch.parameters)) return submit(stream, work);
    // It may wait for a flag there, which the host sets only after this call.
    stream.queue->emplace_back(work);
  });
}

// Its attributes only tune a real card: a kernel that uses clusters is refused when it is decoded.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return cudaLaunchKernel(stub, config->gridDim, config->blockDim, arguments,
                          config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return serve([&] {
    const Kernel& kernel = kernel_of(stub);
    *attributes = {};
    attributes->maxThreadsPerBlock = most_threads(kernel);
    attributes->sharedSizeBytes = kernel.program.shared_bytes;
    attributes->localSizeBytes = kernel.program.local_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(kernel.most_dynamic_shared_bytes);
    attributes->numRegs = kernel.registers;
    attributes->ptxVersion = attributes->binaryVersion =
        std::stoi(std::string(kernel.program.module->target.substr(3)));
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return serve([&] {
    Kernel& kernel = kernel_of(stub);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    require(value >= 0 && kernel.program.shared_bytes + value <= kMostSharedBytes);
    kernel.most_dynamic_shared_bytes = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* /*stub*/, cudaFuncCache /*preference*/) {
  return serve_hint();
}

cudaError_t cudaFuncSetSharedMemConfig(const void* /*stub*/, cudaSharedMemConfig /*width*/) {
  return serve_hint();
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* stub, int blocks,
                                                      int threads) {
  return serve([&] {
    require(blocks > 0 && threads > 0);
    const Kernel& kernel = kernel_of(stub);
    const std::size_t share = (kMostSharedBytes + kReservedSharedBytes) / blocks;
    const std::size_t taken = kernel.program.shared_bytes + kReservedSharedBytes;
    *bytes = std::min(share - std::min(share, taken), kernel.most_dynamic_shared_bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return serve([&] {
    require(threads > 0);
    const Kernel& kernel = kernel_of(stub);
    const std::size_t by_shared_memory =
        (kMostSharedBytes + kReservedSharedBytes) /
        (kernel.program.shared_bytes + shared_bytes + kReservedSharedBytes);
    const std::size_t by_registers =
        warps_that_fit(kernel) / spatter::ceil_div(threads, ptx::kWarpSize);
    *blocks = threads > most_threads(kernel)
                  ? 0
                  : static_cast<int>(std::min({std::size_t{32}, by_registers, by_shared_memory}));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared_bytes,
                                                                cudaOccupancyDefault);
}

// What <<<...>>> becomes. It is in no manual; the signatures are those of the crt/ headers.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  if (pushed == configurations.size()) return 1;
  configurations[pushed++] = {grid, block, shared_bytes, stream, nullptr, 0};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (pushed == 0) return cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t& configuration = configurations[--pushed];
  *grid = configuration.gridDim;
  *block = configuration.blockDim;
  *shared_bytes = configuration.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = configuration.stream;
  return cudaSuccess;
}

// nvcc 13 launches by a handle, which here is the stub's address again.
cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)
