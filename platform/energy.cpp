#include "platform/energy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "platform/nvml.hpp"
#include "platform/system_files.hpp"

namespace spatter {
namespace {

namespace fs = std::filesystem;

struct Zone {
  fs::path folder;
  std::string name;
  std::int64_t range = 0;
  std::int64_t last = 0;
};

// core and uncore lie within a package, psys covers everything, and intel-rapl-mmio repeats a
// package.
std::vector<Zone> rapl_zones(const fs::path& root) {
  std::vector<Zone> zones;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(root / "sys/class/powercap", ignored)) {
    if (!entry.path().filename().string().starts_with("intel-rapl:")) continue;
    const std::string name = read_word(entry.path() / "name").value_or("");
    if (name.starts_with("package-") || name == "dram") zones.push_back({entry.path(), name});
  }
  std::ranges::sort(zones, {}, &Zone::folder);
  return zones;
}

std::int64_t read_counter(const fs::path& file) {
  errno = 0;
  if (const auto value = read_number(file)) return *value;
  if (errno == EACCES || errno == EPERM) {
    throw std::runtime_error(fmt::format(
        "{} is readable by root only; an administrator can chmod it a+r", file.string()));
  }
  throw std::runtime_error(fmt::format("{} cannot be read: {}", file.string(),
                                       errno != 0 ? std::strerror(errno) : "it holds no number"));
}

}  // namespace

Meter open_rapl(const fs::path& root) {
  std::vector<Zone> zones = rapl_zones(root);
  if (zones.empty()) throw std::runtime_error("this machine has no RAPL counters");
  std::vector<std::string> names;
  for (Zone& zone : zones) {
    zone.last = read_counter(zone.folder / "energy_uj");
    zone.range = read_counter(zone.folder / "max_energy_range_uj");
    names.push_back(zone.name);
  }
  return {fmt::format("RAPL ({})", fmt::join(names, ", ")),
          [zones, microjoules = std::int64_t{0}]() mutable {
            for (Zone& zone : zones) {
              const std::int64_t now = read_counter(zone.folder / "energy_uj");
              microjoules += now - zone.last + (now < zone.last ? zone.range : 0);
              zone.last = now;
            }
            return static_cast<double>(microjoules) / 1e6;
          }};
}

Meter open_cray(const fs::path& root) {
  const fs::path folder = root / "sys/cray/pm_counters";
  std::vector<std::string> names = {"cpu_energy", "memory_energy"};
  if (!read_number(folder / names[0]) || !read_number(folder / names[1])) names = {"energy"};
  Meter meter{fmt::format("Cray pm_counters ({})", fmt::join(names, ", ")), [folder, names] {
                constexpr int kMostTries = 100;
                // The files are updated one by one; `freshness` moves when that happens.
                for (int tries = 0; tries < kMostTries; ++tries) {
                  const std::int64_t before = read_counter(folder / "freshness");
                  std::int64_t joules = 0;
                  for (const std::string& name : names) joules += read_counter(folder / name);
                  if (read_counter(folder / "freshness") == before)
                    return static_cast<double>(joules);
                }
                throw std::runtime_error("Cray's pm_counters never held still");
              }};
  meter.joules();
  return meter;
}

Meter open_nvml(const std::string& pci_bus_id) {
  Meter meter{"NVML", [card = NvmlCard(pci_bus_id)] { return card.joules(); }};
  meter.joules();
  return meter;
}

Meter open_cpu_meter(const fs::path& root) {
  try {
    return open_rapl(root);
  } catch (const std::runtime_error&) {
    std::error_code ignored;
    if (!fs::exists(root / "sys/cray/pm_counters", ignored)) throw;
    return open_cray(root);
  }
}

std::optional<double> cpu_power_limit_watts(const fs::path& root) {
  // Firmware writes 4095 W for "no limit".
  constexpr double kLargestRealLimit = 2000;
  double total = 0;
  for (const Zone& zone : rapl_zones(root)) {
    if (zone.name == "dram") continue;
    const double watts =
        static_cast<double>(read_number(zone.folder / "constraint_0_power_limit_uw").value_or(0)) /
        1e6;
    if (watts <= 0 || watts > kLargestRealLimit) return {};
    total += watts;
  }
  return total > 0 ? std::optional(total) : std::nullopt;
}

}  // namespace spatter
