#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace spatter {

/// How much more this process can take, and what sets that.
struct MemoryLimit {
  std::int64_t bytes = INT64_MAX;
  std::string cause;
};

/// The tightest of free memory, the cgroups' limits, the NUMA node's memory and the ulimits. All
/// but the ulimits are divided among `sharers`, the ranks on this node.
MemoryLimit memory_limit(const std::filesystem::path& root, int sharers,
                         std::optional<int> numa_node);

}  // namespace spatter
