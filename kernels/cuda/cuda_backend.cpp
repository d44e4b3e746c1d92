#include "kernels/cuda/cuda_backend.hpp"

#include <fmt/format.h>

#include "kernels/cuda/card_memory.hpp"
#include "kernels/cuda/support_kernels.hpp"
#include "platform/affinity.hpp"
#include "platform/nvml.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

using cuda::attribute;
using cuda::ensure;

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  ensure(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  return version;
}

int count_cards() {
  int cards = 0;
  const cudaError_t status = cudaGetDeviceCount(&cards);
  if (status == cudaSuccess && cards > 0) return cards;
  if (status == cudaSuccess || status == cudaErrorNoDevice)
    throw Unavailable("no device (see CUDA_VISIBLE_DEVICES)");
  if (status == cudaErrorStubLibrary)
    throw Unavailable("no driver (libcuda is the toolkit's stub)");
  if (status != cudaErrorInsufficientDriver) throw Unavailable(cudaGetErrorString(status));
  // The same code stands for both; only the version tells them apart.
  if (driver_version() == 0) throw Unavailable("no driver");
  throw Unavailable(fmt::format("driver too old (it supports CUDA {}, and this build needs {}.0)",
                                version_text(driver_version()), CUDART_VERSION / 1000));
}

std::string driver_text(const std::string& pci_bus_id) {
  std::string text = "CUDA " + version_text(driver_version());
  try {
    if (const auto release = NvmlCard(pci_bus_id).driver_version())
      return fmt::format("{} ({})", *release, text);
  } catch (const std::runtime_error&) {
    // Without NVML only the CUDA version is known.
  }
  return text;
}

Device describe(int number) {
  cudaDeviceProp card{};
  ensure(cudaGetDeviceProperties(&card, number), "cudaGetDeviceProperties");
  std::array<char, 32> bus{};
  ensure(cudaDeviceGetPCIBusId(bus.data(), bus.size(), number), "cudaDeviceGetPCIBusId");
  const double peak = 2e3 * attribute(cudaDevAttrMemoryClockRate, number) * card.memoryBusWidth / 8;
  const std::string driver = driver_text(bus.data());
  return {.name = card.name,
          .line_bytes = kGpuSectorBytes,
          .cache_bytes = card.l2CacheSize,
          .banks = kGpuBanks,
          .pci_bus_id = bus.data(),
          .uuid = uuid_text(card.uuid.bytes),
          .has_nvml = true,
          .summary = fmt::format("{}, {} L2, peak {:.0f} GB/s, driver {}",
                                 format_bytes(static_cast<double>(card.totalGlobalMem)),
                                 format_bytes(card.l2CacheSize), peak / 1e9, driver),
          .details = {{"driver", driver},
                      {"runtime", version_text(CUDART_VERSION)},
                      {"compute_capability", fmt::format("{}.{}", card.major, card.minor)},
                      {"memory_bytes", std::to_string(card.totalGlobalMem)},
                      {"ecc", card.ECCEnabled != 0 ? "on" : "off"},
                      {"peak_bytes_per_second", fmt::format("{:.0f}", peak)}}};
}

// The driver's threads inherit the mask of the thread that starts them.
std::vector<Device> describe_all(const Host& host) {
  const ScopedAffinity everywhere(host.topology.cpus());
  const int cards = count_cards();
  std::vector<Device> devices;
  devices.reserve(cards);
  for (int number = 0; number < cards; ++number) devices.push_back(describe(number));
  return devices;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(Resources& resources, int number) : resources_(resources), device_(describe(number)) {
    const ScopedAffinity everywhere(resources.host.topology.cpus());
    const Index multiprocessors = attribute(cudaDevAttrMultiProcessorCount, number);
    card_ = {number, multiprocessors,
             multiprocessors * attribute(cudaDevAttrMaxThreadsPerMultiProcessor, number)};
    cudaFuncAttributes unused{};
    cudaError_t status = cudaSetDevice(number);
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&unused, cuda::hold_kernel());
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion) {
      throw Unavailable(fmt::format(
          "not built for {} (configure with -DCMAKE_CUDA_ARCHITECTURES=native)", device_.name));
    }
    if (status != cudaSuccess)
      throw Unavailable(fmt::format("{}: {}", device_.name, cudaGetErrorString(status)));
    std::size_t fetched = 0;
    if (cudaDeviceGetLimit(&fetched, cudaLimitMaxL2FetchGranularity) == cudaSuccess) {
      device_.l2_fetch_bytes = static_cast<Index>(fetched);
      device_.details.emplace_back("l2_fetch_bytes", std::to_string(fetched));
    }
    cudaGetLastError();
  }

  const Device& device() const override { return device_; }

  Split widest_split(const Job& job) const override {
    return interleaved_split(job.pattern, card_.resident_threads);
  }

  void require(const Job& job, const Layout& layout) override {
    const DeviceMemory::Room check = DeviceMemory::room_to_fetch(job, layout);
    std::size_t free = 0;
    std::size_t total = 0;
    ensure(cudaMemGetInfo(&free, &total),
           "the card is unusable, perhaps since an earlier case failed; cudaMemGetInfo");
    if (const Index needed = layout.bytes() + check.device; needed > static_cast<Index>(free)) {
      throw NoRoom(fmt::format("needs {} of memory on the card, which has {} free",
                               format_bytes(static_cast<double>(needed)),
                               format_bytes(static_cast<double>(free))));
    }
    resources_.require_memory(job, check.host);
  }

  std::unique_ptr<Memory> allocate(const Job& job, const Layout& layout) override {
    return std::make_unique<cuda::CardMemory>(card_, job, layout);
  }

  std::unique_ptr<Passes> bind(const Job& job, const Arrays& arrays) override {
    return cuda::CudaLoops::bind(static_cast<cuda::CardMemory&>(arrays.memory()), job, arrays);
  }

 private:
  Resources& resources_;
  Device device_;
  cuda::Card card_{};
};

}  // namespace

BackendKind cuda_backend() {
  return {.name = "CUDA",
          .can = kCudaCapabilities,
          .variants = cuda::variant_names(),
          .runs = cuda::CudaLoops::has,
          .devices = describe_all,
          .open = [](Resources& resources, std::size_t device) {
            return std::make_unique<CudaBackend>(resources, static_cast<int>(device));
          }};
}

}  // namespace spatter
