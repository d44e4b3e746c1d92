#pragma once

#include <map>
#include <tuple>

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
    bool is_unsure = false;
    bool spans_arrays = false;  // Its lanes pick among them, so their distance is no row.
    bool is_irregular = false;  // It made too many distinct requests to keep.
  };

  Merge next_merge(const ptx::Request& request);

  const ptx::Program& program_;
  std::vector<std::vector<Merge>> merges_;
  // For an instruction of an unrolled loop, the trips that each warp has made.
  std::map<std::pair<const ptx::Instruction*, unsigned>, std::size_t> trips_;
  // By the instruction, its array's place in Program::shared_arrays, and a lane's bytes.
  std::map<std::tuple<const ptx::Instruction*, std::size_t, unsigned>, Site> sites_;
  std::size_t kept_ = 0;
};

}  // namespace spatter::profiler
