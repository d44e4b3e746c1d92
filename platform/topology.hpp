#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;

namespace spatter {

/// One level of the data caches over some CPUs.
struct CacheLevel {
  int level;
  std::int64_t bytes;  ///< of each
  int instances;
};

/// The cores that this process may use, and their caches, from hwloc.
class Topology {
 public:
  /// Starts from the CPUs that the process was allowed; all of them on a synthetic topology.
  Topology();

  /// Keeps the cores of one NUMA node, and binds the memory of this thread and of those it starts.
  /// Throws std::runtime_error, naming the nodes that would do.
  void bind_to_node(int node);

  /// Keeps share number `index` of `shares` of the cores; a single core if there are too few.
  void keep_share(int index, int shares);

  /// Whether keep_share() left some of the cores to other ranks.
  bool is_share() const { return is_share_; }

  /// Every allowed CPU, by the OS's numbers.
  std::vector<int> cpus() const;
  int cores() const { return static_cast<int>(cores_.size()); }

  /// A CPU for each thread: spread over the cores, and only then over their hardware threads.
  std::vector<int> cpus_for(int threads) const;

  /// The NUMA nodes nearest to the allowed cores.
  std::vector<int> numa_nodes() const;

  /// How many cores `cpus` are on.
  int cores_of(const std::vector<int>& cpus) const;

  /// `cpus` by kind of core, slowest first: one group, unless the processor is a hybrid.
  std::vector<std::vector<int>> kinds_of_core(const std::vector<int>& cpus) const;

  std::string cpu_model() const;
  /// The sum of the last-level caches over `cpus`; 0 if the OS does not say.
  std::int64_t cache_bytes(const std::vector<int>& cpus) const;
  /// The same over the whole machine.
  std::int64_t machine_cache_bytes() const;
  std::int64_t line_bytes() const;
  /// From the L1 outwards.
  std::vector<CacheLevel> cache_levels(const std::vector<int>& cpus) const;

 private:
  std::shared_ptr<hwloc_topology> handle_;
  bool is_share_ = false;
  std::vector<std::vector<int>> cores_;  // the allowed CPUs of each
};

/// "0-3,8".
std::string format_cpus(std::vector<int> cpus);

}  // namespace spatter
