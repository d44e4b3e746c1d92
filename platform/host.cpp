#include "platform/host.hpp"

#include "platform/system_files.hpp"

namespace spatter {

MemoryLimit Host::memory() const { return memory_limit(system_root(), ranks_on_node, numa_node); }

void Host::share_with(const Ranks& ranks) {
  rank_on_node = ranks.rank_on_node();
  ranks_on_node = static_cast<int>(ranks.neighbours().size());
  const auto masks = ranks.gather(format_cpus(topology.cpus()));
  int index = 0;
  int shares = 0;
  for (const int rank : ranks.neighbours()) {
    if (rank == ranks.rank()) index = shares;
    if (masks[rank] == masks[ranks.rank()]) ++shares;
  }
  ranks_sharing_core = (shares + topology.cores() - 1) / topology.cores();
  topology.keep_share(index, shares);
}

}  // namespace spatter
