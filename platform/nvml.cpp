#include "platform/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace spatter {
namespace {

// From nvml.h, which toolkits do not always ship.
constexpr int kSuccess = 0;
constexpr int kFunctionNotFound = 13;
constexpr unsigned long long kPowerCap = 0x4;
constexpr unsigned long long kHardwareSlowdown = 0x8 | 0x80;
constexpr unsigned long long kThermal = 0x20 | 0x40;

}  // namespace

template <class... Arguments>
int NvmlCard::call(const char* name, Arguments... arguments) const {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_.get(), name));
  return function != nullptr ? function(arguments...) : kFunctionNotFound;
}

void NvmlCard::require(int status, const char* what) const {
  if (status == kSuccess) return;
  const auto describe =
      reinterpret_cast<const char* (*)(int)>(dlsym(library_.get(), "nvmlErrorString"));
  throw std::runtime_error(fmt::format(
      "NVML cannot {}: {}", what, describe != nullptr ? describe(status) : std::to_string(status)));
}

NvmlCard::NvmlCard(const std::string& pci_bus_id) {
  const char* chosen = std::getenv("SPATTER_NVML_LIBRARY");
  void* library =
      dlopen(chosen != nullptr ? chosen : "libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr)
    throw std::runtime_error(fmt::format("NVML cannot be loaded: {}", dlerror()));
  library_.reset(library, dlclose);
  require(call("nvmlInit_v2"), "start");
  session_.reset(dlsym(library, "nvmlShutdown"), [](void* shut_down) {
    if (shut_down != nullptr) reinterpret_cast<int (*)()>(shut_down)();
  });
  require(call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &card_), "find the card");
}

double NvmlCard::joules() const {
  unsigned long long millijoules = 0;
  require(call("nvmlDeviceGetTotalEnergyConsumption", card_, &millijoules),
          "read the card's energy");
  return static_cast<double>(millijoules) / 1e3;
}

std::optional<double> NvmlCard::power_limit_watts() const {
  unsigned milliwatts = 0;
  if (call("nvmlDeviceGetEnforcedPowerLimit", card_, &milliwatts) != kSuccess || milliwatts == 0)
    return {};
  return milliwatts / 1e3;
}

std::optional<std::string> NvmlCard::throttling() const {
  unsigned long long reasons = 0;
  if (call("nvmlDeviceGetCurrentClocksEventReasons", card_, &reasons) != kSuccess &&
      call("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons) != kSuccess) {
    return {};
  }
  if ((reasons & kThermal) != 0) return "heat";
  if ((reasons & kHardwareSlowdown) != 0) return "a hardware slowdown";
  if ((reasons & kPowerCap) != 0) return "its power cap";
  return {};
}

std::optional<std::string> NvmlCard::driver_version() const {
  std::array<char, 80> version{};
  if (call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()}) != kSuccess)
    return {};
  return version.data();
}

}  // namespace spatter
