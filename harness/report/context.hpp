#pragma once

#include "harness/measure/devices.hpp"
#include "harness/measure/library_flags.hpp"
#include "harness/results/case_result.hpp"

namespace spatter {

/// What a run was asked for, and what it runs on.
struct RunFacts {
  const OpenDevices& devices;
  const Host& host;
  const std::vector<Case>& cases;
  const LibraryFlags& flags;
  Index seed;
};

/// The numbers of threads that the device's cases use; none if it has no threads.
std::set<int> threads_used(const OpenDevice& open, const std::vector<Case>& cases);
/// The CPUs that those threads really run on.
std::vector<int> cpus_used(const OpenDevice& open, const std::vector<Case>& cases);

/// Of the cases' names, passes, threads and indices.
std::string digest_of_cases(const std::vector<Case>& cases);

/// The context of docs/results.md, for a run that has not begun.
Json context_of(const RunFacts& facts);

}  // namespace spatter
