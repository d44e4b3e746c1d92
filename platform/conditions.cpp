#include "platform/conditions.hpp"

#include <fmt/format.h>

#include <chrono>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "platform/system_files.hpp"

namespace spatter {
namespace {

namespace fs = std::filesystem;

struct Ticks {
  double busy = 0;
  double all = 0;
};

Ticks read_ticks(const fs::path& root, const std::vector<int>& cpus) {
  constexpr int kIdle = 3;
  constexpr int kWaiting = 4;
  constexpr int kColumns = 8;  // the guests' columns repeat earlier ones
  std::set<std::string> wanted;
  for (const int cpu : cpus) wanted.insert(fmt::format("cpu{}", cpu));
  Ticks sum;
  std::ifstream in(root / "proc/stat");
  for (std::string line; std::getline(in, line);) {
    std::istringstream fields(line);
    if (std::string name; !(fields >> name) || !wanted.contains(name)) continue;
    double ticks = 0;
    for (int column = 0; column < kColumns && fields >> ticks; ++column) {
      sum.all += ticks;
      if (column != kIdle && column != kWaiting) sum.busy += ticks;
    }
  }
  return sum;
}

std::optional<double> quota_in_cpus(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<std::string> governor_warning(const fs::path& root, const std::vector<int>& cpus) {
  for (const int cpu : cpus) {
    const auto governor =
        read_word(root / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu));
    if (governor && *governor != "performance") {
      return fmt::format(
          "the CPU governor is '{}', so clocks may vary; as root: cpupower frequency-set -g "
          "performance",
          *governor);
    }
  }
  return {};
}

std::optional<std::string> busy_warning(const fs::path& root, const std::vector<int>& cpus) {
  const Ticks before = read_ticks(root, cpus);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const Ticks after = read_ticks(root, cpus);
  if (after.all <= before.all) return {};
  // A pass waits for its slowest thread, so one busy CPU is enough to spoil it.
  const double busy =
      (after.busy - before.busy) / (after.all - before.all) * static_cast<double>(cpus.size());
  if (busy < 0.5) return {};
  return fmt::format(
      "other work keeps {:.1f} of the {} allowed CPUs busy; stop it, or take an exclusive node",
      busy, cpus.size());
}

std::optional<std::string> microcode(const fs::path& root) {
  std::ifstream in(root / "proc/cpuinfo");
  for (std::string word; in >> word;) {
    if (word == "microcode" && in >> word >> word) return word;
  }
  return {};
}

bool gives_huge_pages_unasked(const fs::path& root) {
  std::ifstream in(root / "sys/kernel/mm/transparent_hugepage/enabled");
  for (std::string word; in >> word;) {
    if (word == "[always]") return true;
  }
  return false;
}

std::optional<std::string> gather_data_sampling(const fs::path& root) {
  std::ifstream in(root / "sys/devices/system/cpu/vulnerabilities/gather_data_sampling");
  std::string state;
  return std::getline(in, state) ? std::optional(state) : std::nullopt;
}

std::optional<std::string> quota_warning(const fs::path& root, int threads) {
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    if (const auto quota = quota_in_cpus(folder); quota && *quota < threads) {
      return fmt::format(
          "the cgroup allows {:.1f} CPUs of time to {} threads; lower --threads, or raise the "
          "quota",
          *quota, threads);
    }
  }
  return {};
}

}  // namespace spatter
