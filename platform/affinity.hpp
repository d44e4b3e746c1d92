#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace spatter {

/// The CPUs that the process was allowed when it started, before an OpenMP runtime could pin it.
std::vector<int> starting_cpus();

std::vector<int> thread_cpus();

/// Confines the calling thread; false if the OS refuses.
bool set_thread_cpus(std::span<const int> cpus);

/// Confines the calling thread, and the threads that it starts, for a while.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(std::span<const int> cpus) : before_(thread_cpus()) {
    set_thread_cpus(cpus);
  }
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity() { set_thread_cpus(before_); }

 private:
  std::vector<int> before_;
};

/// Calls `body(begin, end)` on pieces of [0, count), each of at most `grain`, with a thread on each
/// of `cpus`. For untimed work; `body` must not throw.
void parallel_pieces(std::span<const int> cpus, std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& body);

}  // namespace spatter
