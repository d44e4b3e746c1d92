#pragma once

// What the runtime leaves to the program that it is linked into: `spatter_profile run` wants a
// program to succeed, and the CUDA backend's tests want its mistakes to show.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/ptx/device.hpp"
#include "profiler/ptx/fault.hpp"

namespace spatter::runtime {

/// The sizes that a device reports; by default an H100's.
struct Card {
  std::string name = "PTX interpreter (no GPU)";
  int architecture = 90;
  int multiprocessors = 132;
  int l2_bytes = 50 << 20;
  int persisting_bytes = 32'768'000;
  int window_bytes = 128 << 20;
  std::size_t memory_bytes = 80'000'000'000;

  bool can_persist() const { return architecture >= 80; }
};

inline constexpr std::size_t kSharedBytes = 48 << 10;       ///< For a block that asks for no more.
inline constexpr std::size_t kMostSharedBytes = 227 << 10;  ///< For one that does.
inline constexpr std::size_t kReservedSharedBytes = 1 << 10;

/// A launch that was accepted.
struct Task {
  const ptx::Program& program;
  ptx::Launch launch;
  int device;
  std::size_t window_bytes;  ///< Of its stream's L2 window.
};

class Policy {
 public:
  virtual ~Policy() = default;

  /// Names the memory that is being allocated. May refuse it with require().
  virtual std::string name_allocation(std::size_t bytes, cudaMemoryType type) = 0;
  /// May refuse a launch with require().
  virtual void admit(const ptx::Program& /*program*/) {}
  /// Told of a launch that no card would start, before the program is.
  virtual void on_refused(const ptx::Program& /*program*/, const std::string& /*cause*/) {}
  /// Throws ptx::Fault if the kernel fails, which then spoils every later call.
  virtual ptx::Work run(const Task& task, ptx::Device& device) = 0;
  /// cudaProfilerStart and cudaProfilerStop.
  virtual void on_profiler_call(bool /*starts*/) {}
  /// Ends the program, over something that the runtime cannot do.
  virtual void give_up(const std::string& cause) = 0;
  /// The same, over a call that needs more than `memory_budget`.
  virtual void on_budget_spent(const ptx::Fault& fault) { give_up(fault.what()); }

  std::vector<Card> cards{1};
  int driver_version = CUDART_VERSION;
  cudaError_t standing_error = cudaSuccess;  ///< What every call returns.
  std::uint64_t memory_budget = ~std::uint64_t{0};
  std::uint64_t step_budget = ptx::Launch().step_budget;
  /// Takes the least convenient behaviour that NVIDIA's manual allows: work runs only when
  /// something waits for it, new memory holds rubbish, and a copy must name its direction rightly.
  bool is_exacting = false;

  std::uint8_t fill() const { return is_exacting ? 0xcd : 0; }
};

/// Defined by the program that links the runtime. It is never destroyed.
Policy& policy();

}  // namespace spatter::runtime
