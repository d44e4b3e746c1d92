// A card that draws 250 W, after NVIDIA's NVML reference: energy is in millijoules since the driver
// loaded, and moves every 100 ms. $FAKE_NVML makes it "unsupported", "stuck", "hot" or "unloaded".
#include <chrono>
#include <cstdlib>
#include <string_view>

namespace {

constexpr int kUninitialized = 1, kNotSupported = 3, kNotFound = 6, kDriverNotLoaded = 9;
int sessions = 0;

bool is(std::string_view mode) {
  const char* chosen = std::getenv("FAKE_NVML");
  return chosen != nullptr && mode == chosen;
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  if (is("unloaded")) return kDriverNotLoaded;
  ++sessions;
  return 0;
}
int nvmlShutdown() { return sessions-- > 0 ? 0 : kUninitialized; }

const char* nvmlErrorString(int code) {
  return code == kNotSupported      ? "Not Supported"
         : code == kNotFound        ? "Not Found"
         : code == kDriverNotLoaded ? "Driver Not Loaded"
                                    : "Unknown Error";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* id, void** card) {
  const std::string_view bus = id;
  if (sessions <= 0) return kUninitialized;
  if (!bus.ends_with(".0") || bus.find(":FF:") != std::string_view::npos) return kNotFound;
  *card = &sessions;
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*card*/, unsigned long long* millijoules) {
  if (sessions <= 0) return kUninitialized;
  if (is("unsupported")) return kNotSupported;
  const auto tenths =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  *millijoules = is("stuck") ? 12345 : 25'000ULL * tenths;
  return 0;
}

int nvmlDeviceGetEnforcedPowerLimit(void* /*card*/, unsigned* milliwatts) {
  *milliwatts = 300'000;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* reasons) {
  *reasons = is("hot") ? 0x40 : 0x1;  // a thermal slowdown, or merely idle
  return 0;
}
}
