#include "kernels/openmp/team.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <utility>

#include "kernels/job.hpp"
#include "kernels/openmp/streaming.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

std::int64_t nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Runtimes start and end threads when a team's size changes, so each region makes sure.
void pin(int cpu, bool always) {
  thread_local int pinned_to = -1;
  if (std::exchange(pinned_to, cpu) != cpu || always) set_thread_cpus({&cpu, 1});
}

}  // namespace

Team::Team(const Topology& topology, int threads)
    : cpus_(topology.cpus_for(threads)), pins_(users_binding(topology).empty()) {
  // Teams may end in any order, so the last one to end unpins the calling thread.
  static std::weak_ptr<ScopedAffinity> shared_restore;
  if (pins_ && !(restore_ = shared_restore.lock()))
    shared_restore = restore_ = std::make_shared<ScopedAffinity>(thread_cpus());
  omp_set_dynamic(0);
  int granted = 0;
#pragma omp parallel num_threads(size()) reduction(+ : granted)
  {
    granted += 1;
    if (pins_) pin(cpus_[omp_get_thread_num()], true);
  }
  if (granted != size()) {
    throw Skip(fmt::format("needs {} threads, but OpenMP gives {}; see OMP_THREAD_LIMIT", size(),
                           granted));
  }
}

int Team::default_size(const Topology& topology) {
  const bool is_set = std::getenv("OMP_NUM_THREADS") != nullptr;
  return std::min(is_set ? omp_get_max_threads() : topology.cores(), omp_get_thread_limit());
}

std::string Team::users_binding(const Topology& topology) {
  if (topology.is_share()) return {};
  std::vector<std::string> settings;
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') settings.push_back(fmt::format("{}={}", name, value));
  }
  return fmt::format("{}", fmt::join(settings, " "));
}

void Team::rest() { omp_pause_resource_all(omp_pause_soft); }

double Team::run(const std::function<void(int)>& work) const {
  std::int64_t start = std::numeric_limits<std::int64_t>::max();
  std::int64_t end = 0;
#pragma omp parallel num_threads(size()) reduction(min : start) reduction(max : end)
  {
    const int thread = omp_get_thread_num();
    if (pins_) pin(cpus_[thread], false);
#pragma omp barrier
    start = nanoseconds();
    work(thread);
    finish_streaming();
    end = nanoseconds();
  }
  return static_cast<double>(std::max<std::int64_t>(end - start, 1)) * 1e-9;
}

void Team::split(Index begin, Index end, const std::function<void(Index, Index)>& work) const {
  const Index part = ceil_div(end - begin, size());
  run([&](int thread) {
    const Index first = begin + thread * part;
    if (first < end) work(first, std::min(end, first + part));
  });
}

}  // namespace spatter
