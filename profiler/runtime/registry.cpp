#include "profiler/runtime/registry.hpp"

#include <list>
#include <optional>

#include "profiler/ptx/linker.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/source/fatbin.hpp"
#include "profiler/source/kernel_names.hpp"
#include "text/input_error.hpp"

namespace spatter::runtime {
namespace {

using profiler::FatbinEntry;

constexpr const char* kNoPtx =
    "it holds no PTX; build it with nvcc -arch=sm_XX, or code=compute_XX in -gencode";

// What __cudaRegisterFatBinary is given.
struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;  // 2 once nvlink has joined several objects.
  const void* fatbin;
  const void* const* objects;  // In version 2, their own fatbins, and a null.
};

struct Fatbin {
  const Wrapper* wrapper;
  std::optional<ptx::Module> module;  // Parsed on first use.
  std::map<std::string, int> registers;
  std::vector<std::pair<void**, std::string>> managed_variables;
};

struct Symbol {
  Fatbin* fatbin;
  std::string name;
  std::optional<Kernel> kernel;
};

struct Registry {
  std::list<Fatbin> fatbins;
  std::map<const void*, Symbol> kernels;
  std::map<const void*, Symbol> variables;
};

Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

// As a driver would, the newest that the card can run; failing that, the oldest.
const FatbinEntry* best_entry(const std::vector<FatbinEntry>& entries, FatbinEntry::Kind kind) {
  const auto rank = [](const FatbinEntry& entry) {
    const auto architecture = static_cast<int>(entry.architecture);
    return architecture <= card().architecture ? architecture : -architecture;
  };
  const FatbinEntry* best = nullptr;
  for (const FatbinEntry& entry : entries) {
    if (entry.kind == kind && (best == nullptr || rank(entry) > rank(*best))) best = &entry;
  }
  return best;
}

// A variable without an initial value holds zeros.
void make_variables(const ptx::Module& module, Gpu& gpu) {
  for (const auto& [name, variable] : module.variables) {
    const bool is_in_memory =
        variable.space == ptx::Space::kGlobal || variable.space == ptx::Space::kConstant;
    if (!is_in_memory || variable.bytes == 0) continue;
    ptx::Buffer& buffer = gpu.device.variable(module, variable);
    const auto initial = buffer.contents();
    gpu.variables.emplace_back(&buffer, std::vector(initial.begin(), initial.end()));
    if (buffer.has_contents()) continue;
    gpu.device.memory.budget().require(variable.bytes);
    buffer.give(std::vector<std::uint8_t>(variable.bytes));
  }
}

// nvlink leaves only machine code, but each object that it has joined keeps its PTX.
std::string ptx_of(const Wrapper& wrapper) {
  std::vector<const void*> fatbins;
  if (wrapper.version == 1) fatbins.push_back(wrapper.fatbin);
  while (wrapper.version == 2 && wrapper.objects[fatbins.size()] != nullptr)
    fatbins.push_back(wrapper.objects[fatbins.size()]);
  std::string text;
  for (const void* fatbin : fatbins) {
    const auto entries = profiler::entries_of(profiler::fatbin_at(fatbin));
    if (const FatbinEntry* entry = best_entry(entries, FatbinEntry::Kind::kPtx))
      text.append(entry->unpacked()).append("\n");
  }
  if (text.empty()) give_up(kNoPtx);
  return text;
}

const ptx::Module& module_of(Fatbin& fatbin) {
  if (fatbin.module) return *fatbin.module;
  if (fatbin.wrapper->magic != 0x466243b1)
    give_up("its device code is in a form that is not known");
  const ptx::Module& module =
      fatbin.module.emplace(ptx::link(ptx::parse(ptx_of(*fatbin.wrapper), "PTX")));
  const auto entries = profiler::entries_of(profiler::fatbin_at(fatbin.wrapper->fatbin));
  if (const FatbinEntry* cubin = best_entry(entries, FatbinEntry::Kind::kCubin))
    fatbin.registers = profiler::registers_in(cubin->unpacked());
  for (Gpu& gpu : state().gpus) make_variables(module, gpu);
  return module;
}

ptx::Buffer& buffer_of(Fatbin& fatbin, const std::string& name) {
  const ptx::Module& module = module_of(fatbin);
  const auto variable = module.variables.find(name);
  require(variable != module.variables.end(), cudaErrorInvalidSymbol);
  return current_gpu().device.variable(module, variable->second);
}

Fatbin* fatbin_of(void** handle) { return reinterpret_cast<Fatbin*>(handle); }

}  // namespace

Kernel& kernel_of(const void* stub) {
  const auto found = registry().kernels.find(stub);
  require(found != registry().kernels.end(), cudaErrorInvalidDeviceFunction);
  Symbol& symbol = found->second;
  if (symbol.kernel) return *symbol.kernel;
  const ptx::Module& module = module_of(*symbol.fatbin);
  const auto function = module.functions.find(symbol.name);
  if (function == module.functions.end()) give_up(profiler::label_of(symbol.name) + ": " + kNoPtx);
  ptx::Program program = at_place(profiler::label_of(symbol.name),
                                  [&] { return ptx::compile(module, function->second); });
  // Without machine code, nothing says how many registers it takes.
  const int registers = symbol.fatbin->registers.try_emplace(symbol.name, 32).first->second;
  const std::size_t dynamic_bytes = kSharedBytes - std::min(kSharedBytes, program.shared_bytes);
  return symbol.kernel.emplace(Kernel{std::move(program), registers, dynamic_bytes});
}

ptx::Buffer& variable_of(const void* symbol) {
  const auto found = registry().variables.find(symbol);
  require(found != registry().variables.end(), cudaErrorInvalidSymbol);
  return buffer_of(*found->second.fatbin, found->second.name);
}

// These are in no manual; the signatures are those of the toolkit's crt/ headers.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  const std::lock_guard lock(state().mutex);
  registry().fatbins.push_back({static_cast<const Wrapper*>(wrapper), {}, {}, {}});
  return reinterpret_cast<void**>(&registry().fatbins.back());
}

void __cudaRegisterFatBinaryEnd(void** /*fatbin*/) {}
void __cudaUnregisterFatBinary(void** /*fatbin*/) {}

void __cudaRegisterFunction(void** fatbin, const char* stub, char* /*device_function*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  const std::lock_guard lock(state().mutex);
  registry().kernels.insert({stub, {fatbin_of(fatbin), name, std::nullopt}});
}

void __cudaRegisterVar(void** fatbin, char* shadow, char* /*device_address*/, const char* name,
                       int /*is_extern*/, size_t /*bytes*/, int /*is_constant*/,
                       int /*is_global*/) {
  const std::lock_guard lock(state().mutex);
  registry().variables.insert({shadow, {fatbin_of(fatbin), name, std::nullopt}});
}

void __cudaRegisterManagedVar(void** fatbin, void** pointer, char* /*device_address*/,
                              const char* name, int /*is_extern*/, size_t /*bytes*/,
                              int /*is_constant*/, int /*is_global*/) {
  fatbin_of(fatbin)->managed_variables.emplace_back(pointer, name);
}

// Called before the host first uses a __managed__ variable.
char __cudaInitModule(void** handle) {
  const cudaError_t error = serve([fatbin = fatbin_of(handle)] {
    for (const auto& [pointer, name] : fatbin->managed_variables) {
      ptx::Buffer& buffer = buffer_of(*fatbin, name);
      current_gpu().device.memory.map(buffer);
      *pointer = buffer.contents().data();
      state().host_blocks[address_of(*pointer)] = {
          buffer.contents().size(), cudaMemoryTypeManaged, {}};
      registry().variables.insert({*pointer, {fatbin, name, std::nullopt}});
    }
  });
  return error == cudaSuccess ? 1 : 0;
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace spatter::runtime
