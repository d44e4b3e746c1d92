#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace spatter {

/// A counter of energy. Opening or reading one throws std::runtime_error, saying what to do.
struct Meter {
  std::string source;  ///< such as "RAPL (package-0, dram)"
  /// Joules since some earlier moment. Call it at least once a minute, or a wrap may be missed.
  std::function<double()> joules;
};

/// RAPL's packages and their DRAM, through powercap.
Meter open_rapl(const std::filesystem::path& root);
/// Cray's pm_counters: the CPUs and their memory, or the whole node where those are not split out.
Meter open_cray(const std::filesystem::path& root);
Meter open_nvml(const std::string& pci_bus_id);

/// RAPL, else Cray's counters.
Meter open_cpu_meter(const std::filesystem::path& root);

/// The sum of the packages' long-term RAPL limits, which any user may read.
std::optional<double> cpu_power_limit_watts(const std::filesystem::path& root);

}  // namespace spatter
