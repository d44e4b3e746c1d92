#pragma once

#include <map>

#include "profiler/counts/bank_conflicts.hpp"
#include "profiler/counts/merges.hpp"

namespace spatter::profiler {

/// Counts the wavefronts of one kernel's accesses to shared memory, as ptxas would merge them.
class SharedRecorder {
 public:
  explicit SharedRecorder(const ptx::Program& program)
      : program_(program), merges_(merges_of(program)) {}

  Cost add(const ptx::Request& request);

  /// Adds the accesses and the paddings to `kernel`.
  void summarise(KernelProfile& kernel) const;

 private:
  struct Site {
    Cost cost;
    SharedRequests requests;
    bool is_irregular = false;  // It made too many distinct requests to keep.
  };

  const Merge& merge_of(const ptx::Instruction& in) const {
    return merges_[&in - program_.code.data()];
  }

  const ptx::Program& program_;
  std::vector<Merge> merges_;
  // By the instruction, and its array's place in Program::shared_arrays.
  std::map<std::pair<const ptx::Instruction*, std::size_t>, Site> sites_;
  std::size_t kept_ = 0;
};

}  // namespace spatter::profiler
