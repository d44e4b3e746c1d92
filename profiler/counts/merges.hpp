#pragma once

// ptxas merges a thread's neighbouring loads or stores of shared memory into wide ones, where it
// can prove that they are aligned. It leaves those of global memory as they are.

#include <cstdint>
#include <vector>

#include "profiler/ptx/program.hpp"

namespace spatter::profiler {

/// What becomes of one access to shared memory in the machine code.
struct Merge {
  enum class Role : std::uint8_t {
    kAlone,
    kLeads,    ///< It is widened to the aligned `bytes` around it.
    kAbsorbed  ///< Another access does its work.
  };

  Role role = Role::kAlone;
  std::uint8_t bytes = 0;
  bool is_unsure = false;  ///< ptxas may merge it with more than this says.
};

/// For each instruction, what becomes of it: in each trip, if ptxas unrolls its loop. It is empty
/// for one that is never merged.
std::vector<std::vector<Merge>> merges_of(const ptx::Program& program);

}  // namespace spatter::profiler
