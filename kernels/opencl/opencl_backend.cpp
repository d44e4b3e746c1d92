#include "kernels/opencl/opencl_backend.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "kernels/opencl/buffers.hpp"
#include "kernels/opencl/dealing.hpp"
#include "platform/affinity.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using opencl::checked;
using opencl::has_extension;
using opencl::is_nvidia;

// From cl_nv_device_attribute_query, cl_khr_pci_bus_info and cl_khr_device_uuid.
constexpr cl_device_info kNvidiaBus = 0x4008;
constexpr cl_device_info kNvidiaSlot = 0x4009;
constexpr cl_device_info kNvidiaDomain = 0x400A;
constexpr cl_device_info kPciBusInfo = 0x410F;
constexpr cl_device_info kUuid = 0x106A;

// Real GPUs, then other accelerators, the host's CPU, and last what only imitates a device.
int preference_for(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  const std::string name = lower_case(device.getInfo<CL_DEVICE_NAME>());
  if ((is_gpu && (type & CL_DEVICE_TYPE_CPU) != 0) || name.find("emulat") != std::string::npos)
    return 3;
  return is_gpu ? 0 : opencl::is_host_cpu(device) ? 2 : 1;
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
  std::ranges::stable_sort(devices, {}, preference_for);
  return devices;
}

// Zeros where the device does not say.
template <class Value>
Value ask(const cl::Device& device, cl_device_info what) {
  Value value{};
  clGetDeviceInfo(device(), what, sizeof value, &value, nullptr);
  return value;
}

std::string bus_id_of(const cl::Device& device) {
  std::array<cl_uint, 4> place{};  // domain, bus, device and function
  if (has_extension(device, "cl_khr_pci_bus_info")) {
    place = ask<decltype(place)>(device, kPciBusInfo);
  } else if (is_nvidia(device)) {
    place = {ask<cl_uint>(device, kNvidiaDomain), ask<cl_uint>(device, kNvidiaBus),
             ask<cl_uint>(device, kNvidiaSlot) >> 3};
  } else {
    return {};
  }
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", place[0], place[1], place[2], place[3]);
}

Device describe_gpu(const cl::Device& found) {
  // NVIDIA gives its L1 caches, and its 128-byte lines are fetched by the sector. AMD gives an L1
  // or an L2, behind which a far larger cache may lie.
  constexpr cl_uint kAmd = 0x1002;
  const auto line = static_cast<Index>(found.getInfo<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>());
  const auto cache = static_cast<Index>(found.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>());
  const bool is_last_level =
      cache >= 1 << 20 && !is_nvidia(found) && found.getInfo<CL_DEVICE_VENDOR_ID>() != kAmd;
  const bool is_line = line >= kGpuSectorBytes && (line & (line - 1)) == 0 && !is_nvidia(found);
  return {.name = {},
          .line_bytes = is_line ? line : kGpuSectorBytes,
          .cache_bytes = is_last_level ? cache : 0,
          .banks = kGpuBanks,
          .pci_bus_id = bus_id_of(found),
          .uuid = has_extension(found, "cl_khr_device_uuid")
                      ? uuid_text(ask<std::array<char, 16>>(found, kUuid).data())
                      : "",
          .has_nvml = is_nvidia(found),
          // OpenCL cannot ask, so this is what CUDA reports unless it is changed.
          .l2_fetch_bytes = is_nvidia(found) ? 64 : 0};
}

Device describe(const cl::Device& found, const Host& host) {
  Device device = opencl::is_host_cpu(found) ? host_device(host) : describe_gpu(found);
  const std::string platform =
      cl::Platform(found.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
  const auto units = found.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  const std::string driver = found.getInfo<CL_DRIVER_VERSION>();
  if (device.is_host) {
    device.workers = static_cast<int>(units);
    device.cpu_name = device.name;
  }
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

  Split widest_split(const Job& job) const override {
    return opencl::widest_split(programs_.device(), job.pattern);
  }

  void require(const Job& job, const Layout& layout) override {
    const cl::Device& found = programs_.device();
    const auto require_at_most = [](Index bytes, cl_ulong limit, const char* what,
                                    const char* which) {
      if (static_cast<cl_ulong>(bytes) <= limit) return;
      throw NoRoom(fmt::format("needs {} {}, but the device's {} is {}",
                               format_bytes(static_cast<double>(bytes)), what, which,
                               format_bytes(static_cast<double>(limit))));
    };
    for (std::size_t buffer = 0; buffer < layout.operands().size(); ++buffer) {
      require_at_most(layout.buffer_bytes(buffer), found.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                      "in one buffer", "largest allocation");
    }
    const auto check =
        device_.is_host ? DeviceMemory::Room{0, 0} : DeviceMemory::room_to_fetch(job, layout);
    require_at_most(layout.bytes() + check.device, found.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                    "of memory", "memory");
    const bool in_host_memory =
        device_.is_host || found.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0;
    resources_.require_memory(job, check.host + (in_host_memory ? layout.bytes() : 0));
  }

  // A CPU works in our own pages, so that pages and placement mean what they do on other backends.
  std::unique_ptr<Memory> allocate(const Job& job, const Layout& layout) override {
    auto pages = device_.is_host ? resources_.pool.take(layout.bytes(), job.pages) : nullptr;
    return checked([&] { return std::make_unique<opencl::Buffers>(programs_, layout, pages); });
  }

  std::unique_ptr<Passes> bind(const Job& job, const Arrays& arrays) override {
    return opencl::OpenclLoops::bind(static_cast<opencl::Buffers&>(arrays.memory()), job, arrays);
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
          .can = kOpenclCapabilities,
          .variants = {"plain", "coalesced", "stream", "prefetch", "stream-prefetch"},
          .runs = opencl::OpenclLoops::has,
          .devices = describe_all,
          .open = open_device};
}

}  // namespace spatter
