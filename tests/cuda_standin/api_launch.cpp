// Kernels: how nvcc's generated code registers and launches them.

#include <cstring>
#include <list>
#include <optional>

#include "profiler/ptx/parser.hpp"
#include "tests/cuda_standin/fatbin.hpp"
#include "tests/cuda_standin/launch.hpp"

using namespace spatter::standin;
namespace ptx = spatter::ptx;

namespace {

struct Fatbin {
  void* wrapper;
  std::vector<ptx::Module> modules;  // Parsed on first use.
};

struct Kernel {
  Fatbin* fatbin;
  std::string name;
  std::optional<ptx::Program> program;
};

struct Registry {
  std::list<Fatbin> fatbins;
  std::map<const void*, Kernel> kernels;  // By the address of the host's stub.
};

Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

const ptx::Program& program_of(const void* stub) {
  const auto found = registry().kernels.find(stub);
  require(found != registry().kernels.end(), cudaErrorInvalidDeviceFunction);
  auto& [fatbin, name, program] = found->second;
  if (fatbin->modules.empty()) fatbin->modules = ptx::parse(ptx_of(fatbin->wrapper), "PTX");
  const ptx::Module& module = fatbin->modules[0];
  if (!program) program = ptx::compile(module, module.functions.at(name));
  return *program;
}

int most_threads(const ptx::Program& program) {
  return static_cast<int>(program.kernel->largest_block.value_or(ptx::Dim3{1024}).volume());
}

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

thread_local std::vector<Configuration> configurations;

}  // namespace

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t handle) {
  return serve([&] {
    const ptx::Program& program = program_of(stub);
    const Stream& stream = stream_of(handle);
    require(stream.device == current_device(), cudaErrorInvalidResourceHandle);
    require(program.shared_bytes + shared_bytes <= kSharedBytes);
    ptx::Launch launch{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, {}};
    require(!ptx::launch_obstacle(program, launch), cudaErrorInvalidConfiguration);
    require(!is_at_fault(Injected::kRefusedLaunch, program), cudaErrorLaunchOutOfResources);
    launch.fill = kRubbish;
    launch.parameters.assign(program.parameter_bytes, kRubbish, ptx::kKnown);
    for (const ptx::Parameter& parameter : program.parameters) {
      std::memcpy(&launch.parameters.bytes[parameter.offset], *arguments++,
                  parameter.declaration->bytes);
    }
    stream.queue->emplace_back(
        [&program, launch, device = stream.device, window = stream.window.num_bytes] {
          execute(program, launch, device, window);
        });
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return serve([&] {
    const ptx::Program& program = program_of(stub);
    *attributes = {};
    attributes->maxThreadsPerBlock = most_threads(program);
    attributes->sharedSizeBytes = program.shared_bytes;
    attributes->localSizeBytes = program.local_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(kSharedBytes - program.shared_bytes);
    attributes->numRegs = 32;
    attributes->ptxVersion = attributes->binaryVersion =
        std::stoi(std::string(program.module->target.substr(3)));
  });
}

// The rest is in no manual; the signatures are those of the toolkit's crt/ headers.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  registry().fatbins.push_back({wrapper, {}});
  return reinterpret_cast<void**>(&registry().fatbins.back());
}

void __cudaRegisterFatBinaryEnd(void** /*fatbin*/) {}
void __cudaUnregisterFatBinary(void** /*fatbin*/) {}

char __cudaInitModule(void** /*fatbin*/) { give_up("it has no managed variables"); }

void __cudaRegisterFunction(void** fatbin, const char* stub, char* /*device_function*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  registry().kernels[stub] = {reinterpret_cast<Fatbin*>(fatbin), name, std::nullopt};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  const Configuration configuration = configurations.back();
  configurations.pop_back();
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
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
