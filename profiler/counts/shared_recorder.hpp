#pragma once

#include <map>

#include "profiler/counts/bank_conflicts.hpp"

namespace spatter::profiler {

/// Counts the wavefronts of one kernel's accesses to shared memory.
class SharedRecorder {
 public:
  explicit SharedRecorder(const ptx::Program& program) : program_(program) {}

  Cost add(const ptx::Request& request);

  /// Adds the accesses and the paddings to `kernel`.
  void summarise(KernelProfile& kernel) const;

 private:
  struct Site {
    Cost cost;
    SharedRequests requests;
    bool is_irregular = false;  // It made too many distinct requests to keep.
  };

  const ptx::Program& program_;
  // By the instruction, and its array's place in Program::shared_arrays.
  std::map<std::pair<const ptx::Instruction*, std::size_t>, Site> sites_;
  std::size_t kept_ = 0;
};

}  // namespace spatter::profiler
