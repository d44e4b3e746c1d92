#include "platform/affinity.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <system_error>
#include <thread>

namespace spatter {
namespace {

// Room for 8192 CPUs, the most that Linux supports.
struct Mask {
  cpu_set_t sets[8];
};

Mask at_start;

// With OMP_PROC_BIND or OMP_PLACES set, libgomp pins the first thread before main(). Only
// .preinit_array runs earlier than that, and earlier than the sanitizers' own start.
__attribute__((no_sanitize("address", "undefined"))) void record_start(int, char**, char**) {
  sched_getaffinity(0, sizeof at_start, at_start.sets);
}
__attribute__((section(".preinit_array"), used)) void (*const kRecordStart)(int, char**,
                                                                            char**) = record_start;

std::vector<int> cpus_in(const Mask& mask) {
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(8 * sizeof mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.sets)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

std::vector<int> starting_cpus() {
  std::vector<int> cpus = cpus_in(at_start);
  return cpus.empty() ? thread_cpus() : cpus;
}

std::vector<int> thread_cpus() {
  Mask mask{};
  sched_getaffinity(0, sizeof mask, mask.sets);
  return cpus_in(mask);
}

bool set_thread_cpus(std::span<const int> cpus) {
  Mask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.sets);
  return sched_setaffinity(0, sizeof mask, mask.sets) == 0;
}

void parallel_pieces(std::span<const int> cpus, std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  const auto work = [&] {
    for (std::int64_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
      body(begin, std::min(count, begin + grain));
    }
  };
  std::vector<std::jthread> helpers;
  try {
    for (std::int64_t i = 1; i < std::ssize(cpus) && i * grain < count; ++i) {
      helpers.emplace_back([&, i] {
        set_thread_cpus(cpus.subspan(i, 1));
        work();
      });
    }
  } catch (const std::system_error&) {
    // Under a tight ulimit, the threads that did start take all the pieces.
  }
  work();
}

}  // namespace spatter
