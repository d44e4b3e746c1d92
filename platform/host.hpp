#pragma once

#include <optional>

#include "platform/memory_limit.hpp"
#include "platform/ranks.hpp"
#include "platform/topology.hpp"

namespace spatter {

/// This process's share of the machine.
struct Host {
  Topology topology;
  std::optional<int> numa_node;  ///< where threads and memory are bound, if anywhere
  int rank_on_node = 0;
  int ranks_on_node = 1;
  int ranks_sharing_core = 1;

  MemoryLimit memory() const;

  /// Divides the cores among the ranks that the launcher gave the same ones. All ranks must call
  /// it.
  void share_with(const Ranks& ranks);
};

}  // namespace spatter
