// Kernels: how nvcc's generated code registers and launches them.

#include <cstring>
#include <list>
#include <optional>

#include "profiler/fatbin.hpp"
#include "profiler/ptx/parser.hpp"
#include "tests/cuda_standin/launch.hpp"

using namespace spatter::standin;
namespace ptx = spatter::ptx;

namespace {

struct Fatbin {
  void* wrapper;
  std::vector<ptx::Module> modules;  // Parsed on first use.
  std::map<std::string, int> registers;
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

// The newest PTX, and the registers of the newest machine code that is not too new for the card.
void load(Fatbin& fatbin) {
  using Entry = spatter::profiler::FatbinEntry;
  const unsigned architecture = settings().fault == Injected::kNoL2Persistence ? 75 : 90;
  const Entry* text = nullptr;
  const Entry* cubin = nullptr;
  const auto entries = spatter::profiler::entries_of(
      spatter::profiler::fatbin_at(static_cast<const void* const*>(fatbin.wrapper)[1]));
  for (const Entry& entry : entries) {
    const bool is_ptx = entry.kind == Entry::Kind::kPtx;
    if (!is_ptx && (entry.kind != Entry::Kind::kCubin || entry.architecture > architecture))
      continue;
    const Entry*& best = is_ptx ? text : cubin;
    if (best == nullptr || entry.architecture > best->architecture) best = &entry;
  }
  if (text == nullptr)
    give_up("an object has no PTX; CMAKE_CUDA_ARCHITECTURES needs one that is not -real");
  fatbin.modules = ptx::parse(text->unpacked(), "PTX");
  if (cubin != nullptr) fatbin.registers = spatter::profiler::registers_in(cubin->unpacked());
}

const ptx::Program& program_of(const void* stub) {
  const auto found = registry().kernels.find(stub);
  require(found != registry().kernels.end(), cudaErrorInvalidDeviceFunction);
  auto& [fatbin, name, program] = found->second;
  if (fatbin->modules.empty()) load(*fatbin);
  const ptx::Module& module = fatbin->modules[0];
  if (!program) program = ptx::compile(module, module.functions.at(name));
  return *program;
}

// With no machine code for the card, nothing says.
int registers_of(const void* stub) {
  const Kernel& kernel = registry().kernels.at(stub);
  const auto found = kernel.fatbin->registers.find(kernel.name);
  return found == kernel.fatbin->registers.end() ? 32 : found->second;
}

// Each quarter of a multiprocessor has 512 registers for each lane, and hands them out in eights.
std::size_t warps_that_fit(const void* stub) {
  return 4 * (512 / spatter::round_up(std::max(registers_of(stub), 32), 8));
}

int most_threads(const void* stub) {
  const auto bound = program_of(stub).kernel->largest_block.value_or(ptx::Dim3{1024}).volume();
  return static_cast<int>(std::min(bound, warps_that_fit(stub) * ptx::kWarpSize));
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
    require(launch.block.volume() <= warps_that_fit(stub) * ptx::kWarpSize,
            cudaErrorLaunchOutOfResources);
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
    attributes->maxThreadsPerBlock = most_threads(stub);
    attributes->sharedSizeBytes = program.shared_bytes;
    attributes->localSizeBytes = program.local_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(kSharedBytes - program.shared_bytes);
    attributes->numRegs = registers_of(stub);
    attributes->ptxVersion = attributes->binaryVersion =
        std::stoi(std::string(program.module->target.substr(3)));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return serve([&] {
    require(threads > 0);
    const std::size_t shared = program_of(stub).shared_bytes + shared_bytes;
    const std::size_t warps = spatter::ceil_div(threads, ptx::kWarpSize);
    *blocks = threads > most_threads(stub)
                  ? 0
                  : static_cast<int>(std::min({std::size_t{32}, warps_that_fit(stub) / warps,
                                               kSharedBytes / std::max<std::size_t>(shared, 1)}));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared_bytes,
                                                                0);
}

// The rest is in no manual; the signatures are those of the toolkit's crt/ headers.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  registry().fatbins.push_back({wrapper, {}, {}});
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
