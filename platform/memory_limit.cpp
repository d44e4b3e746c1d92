#include "platform/memory_limit.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "platform/system_files.hpp"

namespace spatter {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kKiB = 1024;

struct CgroupFiles {
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};

// Past memory.high a process is throttled, which would be measured as slow memory.
constexpr std::array<CgroupFiles, 3> kCgroupFiles = {{
    {"memory.max", "memory.current", ""},
    {"memory.high", "memory.current", ""},
    {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
}};

std::optional<std::int64_t> cgroup_room(const fs::path& folder, const CgroupFiles& files) {
  const auto limit = read_number(folder / files.limit);
  if (!limit) return {};
  std::int64_t used = read_number(folder / files.usage).value_or(0);
  for (const char* cache : {"active_file", "inactive_file"}) {
    used -= read_field(folder / "memory.stat", std::string(files.stat_prefix) + cache).value_or(0);
  }
  return *limit - std::max<std::int64_t>(used, 0);
}

std::optional<std::int64_t> node_room(const fs::path& root, int node) {
  const fs::path file = root / fmt::format("sys/devices/system/node/node{}/meminfo", node);
  const auto free = read_field(file, "MemFree:");
  if (!free) return {};
  return kKiB * (*free + read_field(file, "Active(file):").value_or(0) +
                 read_field(file, "Inactive(file):").value_or(0));
}

std::optional<std::int64_t> ulimit_room(decltype(RLIMIT_AS) resource, std::string_view usage) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur > INT64_MAX) return {};
  return static_cast<std::int64_t>(limit.rlim_cur) -
         kKiB * read_field("/proc/self/status", usage).value_or(0);
}

}  // namespace

MemoryLimit memory_limit(const fs::path& root, int sharers, std::optional<int> numa_node) {
  MemoryLimit tightest;
  const auto consider = [&](std::optional<std::int64_t> room, int share, const std::string& cause) {
    if (!room || *room / share >= tightest.bytes) return;
    tightest = {std::max<std::int64_t>(*room / share, 0),
                share > 1 ? fmt::format("{}, shared by {} ranks", cause, share) : cause};
  };
  if (const auto free = read_field(root / "proc/meminfo", "MemAvailable:")) {
    consider(*free * kKiB, sharers, "free memory");
  }
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    for (const CgroupFiles& files : kCgroupFiles) {
      consider(cgroup_room(folder, files), sharers, "the cgroup's memory limit");
    }
  }
  if (numa_node) consider(node_room(root, *numa_node), sharers, "the NUMA node's free memory");
  consider(ulimit_room(RLIMIT_AS, "VmSize:"), 1, "ulimit -v");
  consider(ulimit_room(RLIMIT_DATA, "VmData:"), 1, "ulimit -d");
  return tightest;
}

}  // namespace spatter
