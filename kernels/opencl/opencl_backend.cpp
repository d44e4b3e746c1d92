#include "kernels/opencl/opencl_backend.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "kernels/accelerator.hpp"
#include "kernels/opencl/opencl_workload.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"
#include "platform/affinity.hpp"

namespace spatter {
namespace {

using opencl::checked;

// From NVIDIA's cl_nv_device_attribute_query.
constexpr cl_device_info kNvidiaBus = 0x4008;
constexpr cl_device_info kNvidiaSlot = 0x4009;
constexpr cl_device_info kNvidiaDomain = 0x400A;

bool has_extension(const cl::Device& device, std::string_view name) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

// PoCL starts its workers while devices are listed. They inherit this thread's mask, which OpenMP
// may have cut to one core, and their number ignores the mask.
std::vector<cl::Device> find_devices(const Host& host) {
  const std::vector<int> cpus = host.topology.cpus();
  const ScopedAffinity everywhere(cpus);
  if (std::getenv("POCL_CPU_MAX_CU_COUNT") == nullptr) {
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(cpus.size()).c_str(), 0);
  }
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    throw Unavailable("no driver (install your vendor's, or PoCL: pocl-opencl-icd)");
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS ||
        count == 0)
      continue;
    std::vector<cl::Device> own;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    devices.insert(devices.end(), own.begin(), own.end());
  }
  if (devices.empty()) throw Unavailable("no device");
  std::ranges::stable_sort(devices, {}, opencl::is_host_cpu);
  return devices;
}

std::string nvidia_bus_id(const cl::Device& device) {
  if (!has_extension(device, "cl_nv_device_attribute_query")) return {};
  const auto ask = [&](cl_device_info what) {
    cl_uint value = 0;
    clGetDeviceInfo(device(), what, sizeof value, &value, nullptr);
    return value;
  };
  return fmt::format("{:04x}:{:02x}:{:02x}.0", ask(kNvidiaDomain), ask(kNvidiaBus),
                     ask(kNvidiaSlot) >> 3);
}

Device describe(const cl::Device& found, const Host& host) {
  // NVIDIA and some others report their L1 caches here, which leaves the last level unknown.
  constexpr Index kLeastGpuCache = Index{1} << 20;
  const bool is_host = opencl::is_host_cpu(found);
  Device device = is_host ? host_device(host)
                          : Device{.name = {},
                                   .line_bytes = kGpuSectorBytes,
                                   .cache_bytes = static_cast<Index>(
                                       found.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()),
                                   .banks = kGpuBanks,
                                   .pci_bus_id = nvidia_bus_id(found)};
  if (!is_host && (device.cache_bytes < kLeastGpuCache || !device.pci_bus_id.empty()))
    device.cache_bytes = 0;
  const std::string platform =
      cl::Platform(found.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
  const auto units = found.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  const std::string driver = found.getInfo<CL_DRIVER_VERSION>();
  device.name = trimmed(found.getInfo<CL_DEVICE_NAME>());
  device.summary =
      fmt::format("{} compute unit{}, {} {}", units, units == 1 ? "" : "s", platform, driver);
  device.details = {{"platform", platform},
                    {"driver", driver},
                    {"compute_units", std::to_string(units)},
                    {"memory_bytes", std::to_string(found.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>())}};
  return device;
}

class OpenclBackend final : public Backend {
 public:
  OpenclBackend(Resources& resources, const cl::Device& found, std::size_t number)
      : resources_(resources), device_(describe(found, resources.host)), programs_(found) {
    device_.number = number;
  }

  const Device& device() const override { return device_; }

  void require(const Job& job) override {
    const cl::Device& found = programs_.device();
    if (kForms[form_of(job)].operation >= Operation::kAtomicAdd &&
        !has_extension(found, "cl_khr_int64_base_atomics")) {
      throw Skip("the device has no 64-bit atomics");
    }
    const Layout layout = opencl::layout_on(found, job);
    const auto require_at_most = [](Index bytes, cl_ulong limit, const char* what,
                                    const char* which) {
      if (static_cast<cl_ulong>(bytes) <= limit) return;
      throw Skip(fmt::format("needs {} {}, but the device's {} is {}",
                             format_bytes(static_cast<double>(bytes)), what, which,
                             format_bytes(static_cast<double>(limit))));
    };
    for (std::size_t array = 0; array < layout.arrays(); ++array) {
      require_at_most(layout.slot_bytes(array), found.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                      "in one buffer", "largest allocation");
    }
    const auto check = device_.is_host ? TargetFetcher::Room{0, 0}
                                       : TargetFetcher::room(job, layout.elements(kTarget));
    require_at_most(layout.bytes() + check.device, found.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                    "of memory", "memory");
    const bool in_host_memory =
        device_.is_host || found.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0;
    resources_.require_memory(job, check.host + (in_host_memory ? layout.bytes() : 0));
  }

  std::unique_ptr<Workload> prepare(const Job& job) override {
    return opencl::prepare_on(programs_, device_, job, resources_.pool);
  }

 private:
  Resources& resources_;
  Device device_;
  opencl::Programs programs_;
};

std::vector<Device> describe_all(const Host& host) {
  return checked([&] {
    std::vector<Device> devices;
    for (const cl::Device& found : find_devices(host)) devices.push_back(describe(found, host));
    return devices;
  });
}

std::unique_ptr<Backend> open_device(Resources& resources, std::size_t number) {
  return checked([&] {
    const cl::Device found = find_devices(resources.host).at(number);
    if (!has_extension(found, "cl_khr_fp64")) {
      throw Unavailable(fmt::format("{} has no fp64; choose another with --device",
                                    found.getInfo<CL_DEVICE_NAME>()));
    }
    const ScopedAffinity everywhere(resources.host.topology.cpus());
    return std::make_unique<OpenclBackend>(resources, found, number);
  });
}

}  // namespace

BackendKind opencl_backend() {
  return {.name = "OpenCL",
          .variants = opencl::kVariants,
          .devices = describe_all,
          .open = open_device};
}

}  // namespace spatter
