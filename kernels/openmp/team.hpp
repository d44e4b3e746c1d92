#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "patterns/index_list.hpp"
#include "platform/affinity.hpp"
#include "platform/topology.hpp"

namespace spatter {

/// The OpenMP threads of one workload. Unless the user has set OpenMP's own variables, each is
/// pinned while the team lives.
class Team {
 public:
  Team(const Topology& topology, int threads);

  /// OMP_NUM_THREADS if it is set, else one for each allowed core. Throws InputError past
  /// kMostThreads.
  static int default_size(const Topology& topology);
  /// The variable that binds threads, such as "OMP_PLACES=cores"; empty if the user set none.
  /// Also empty where ranks divide one mask: OpenMP would put them all on its first cores.
  static std::string users_binding(const Topology& topology);
  /// A warning if the user set a variable that this OpenMP runtime does not read; else empty.
  static std::string ignored_binding();

  /// The CPUs that a team of this size is confined to, by our pinning or by the user's variables.
  static std::vector<int> cpus_in_use(const Topology& topology, int threads);

  /// Ends the idle threads, which would spin for a while. The next run() starts new ones.
  static void rest();

  int size() const { return static_cast<int>(cpus_.size()); }
  const std::vector<int>& cpus() const { return cpus_; }

  /// Runs `work(thread)` on every thread. Returns the seconds from the first thread's start to the
  /// last one's end, which leave out waking the threads.
  double run(const std::function<void(int)>& work) const;

  /// Gives each thread its equal part of [begin, end), as a static schedule does.
  void split(Index begin, Index end, const std::function<void(Index, Index)>& work) const;

 private:
  std::vector<int> cpus_;
  bool pins_;
  std::shared_ptr<ScopedAffinity> restore_;  // unpins the calling thread afterwards
};

}  // namespace spatter
