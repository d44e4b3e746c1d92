#include "kernels/openmp/team.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <set>
#include <utility>

#include "kernels/backend.hpp"
#include "kernels/openmp/streaming.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"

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

// LLVM's and Intel's runtimes do, even under libgomp's name; libgomp itself does not.
bool reads_kmp_variables() { return dlsym(RTLD_DEFAULT, "kmp_get_stacksize") != nullptr; }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Team::Team(const Topology& topology, int threads)
    : cpus_(topology.cpus_for(threads)), pins_(users_binding(topology).empty()) {
  // Teams may end in any order, so the last one to end unpins the calling thread.
  static std::weak_ptr<ScopedAffinity> shared_restore;
  if (pins_) restore_ = shared_restore.lock();
  if (pins_ && !restore_)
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
  const int size =
      std::min(is_set ? omp_get_max_threads() : topology.cores(), omp_get_thread_limit());
  if (is_set && size > kMostThreads) {
    throw InputError(fmt::format(
        "OMP_NUM_THREADS={} is past the limit of {} threads; unset it for one on each core", size,
        kMostThreads));
  }
  return size;
}

std::string Team::users_binding(const Topology& topology) {
  if (topology.is_share()) return {};
  std::vector<std::string> settings;
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    const bool is_read = !std::string_view(name).starts_with("KMP") || reads_kmp_variables();
    if (is_read && !variable(name).empty())
      settings.push_back(fmt::format("{}={}", name, variable(name)));
  }
  return fmt::format("{}", fmt::join(settings, " "));
}

std::string Team::ignored_binding() {
  if (variable("KMP_AFFINITY").empty() || reads_kmp_variables()) return {};
  return "KMP_AFFINITY has no effect, since this program uses GNU's OpenMP runtime; OMP_PLACES and "
         "OMP_PROC_BIND do";
}

std::vector<int> Team::cpus_in_use(const Topology& topology, int threads) {
  std::vector<std::vector<int>> masks = {topology.cpus_for(threads)};
  if (!users_binding(topology).empty()) {
    masks.assign(threads, {});
    omp_set_dynamic(0);
#pragma omp parallel num_threads(threads)
    masks[omp_get_thread_num()] = thread_cpus();
    rest();
  }
  std::set<int> cpus;
  for (const std::vector<int>& mask : masks) cpus.insert(mask.begin(), mask.end());
  return {cpus.begin(), cpus.end()};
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
