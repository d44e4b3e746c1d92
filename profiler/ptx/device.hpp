#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "profiler/ptx/memory.hpp"
#include "profiler/ptx/observer.hpp"
#include "profiler/ptx/program.hpp"

namespace spatter::ptx {

struct Launch {
  Dim3 grid;
  Dim3 block;
  std::uint64_t dynamic_shared_bytes = 0;
  Segment parameters;  ///< Program::parameter_bytes of them.
  /// The warp instructions that one block may run. A loop that never ends is found as soon in a
  /// large grid as in a small one.
  std::uint64_t step_budget = 100'000'000;
  /// What shared and local memory hold before they are written.
  std::uint8_t fill = 0;
};

/// Why no GPU would start this launch, if none would.
std::optional<std::string> launch_obstacle(const Program& program, const Launch& launch);

/// Runs kernels on its memory: block after block, and in a block each warp in turn.
class Device {
 public:
  explicit Device(std::uint64_t memory_budget) : memory(memory_budget) {}

  /// The buffer of a .global or .const variable, made on first use. Without an initial value
  /// its contents are unknown, since the host may set them.
  Buffer& variable(const Module& module, const Variable& variable);

  /// Throws InputError for a launch_obstacle(), and Fault for what goes wrong in the kernel.
  Work run(const Program& program, const Launch& launch, Observer& observer);

  Memory memory;

 private:
  std::map<const Variable*, Buffer*> variables_;
};

}  // namespace spatter::ptx
