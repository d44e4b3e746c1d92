#pragma once

#include "kernels/moves/form.hpp"

// The kernels, as the host sees them: entry points for cudaLaunchKernel, and their arguments.
// C++17, for nvcc.
namespace spatter::cuda {

enum class Variant {
  kPlain,      ///< the paper's: a thread moves `vec` neighbouring elements
  kCoalesced,  ///< neighbouring threads move neighbouring elements, at every `vec`
  kReadOnly,   ///< coalesced, with loads through the read-only path
  kStreaming,  ///< coalesced, with what is used once marked to leave the caches first
  kBypass,     ///< coalesced, with loads that take no room in the L1
};

/// An entry point; null where there is no such kernel.
using Entry = const void*;

using Doubles = Typed<double, std::int64_t>;

/// A block moves a tile of blockDim x vec elements.
struct ListArguments {
  Doubles operands;
  std::int64_t length;
  int vec;
};

/// A Walk, with the step from one of a worker's repeats to its next already divided.
struct Stepping {
  Walk walk;
  std::int64_t phase_step;
  std::int64_t origin_step;
};

/// Worker w makes the repeats w + k x workers.
struct Dealing {
  std::int64_t count;
  std::int64_t workers;
  std::int64_t slots;  ///< of a dense side; as many workers share each copy of a dense target
  Stepping source;
  Stepping target;
};

/// Thread t moves element t mod length, for worker t / length.
struct ReplayArguments {
  Doubles operands;
  std::int64_t length;
  Dealing repeats;
};

/// A worker has `groups` groups of 2^lane_bits threads. A group moves `vec` rows or bags, with its
/// threads side by side across each. Row k of group g is g x group_step + k x row_step.
struct RowArguments {
  Operands operands;
  std::int64_t length;
  std::int64_t rows;  ///< of a dense target
  std::int64_t groups;
  std::int64_t group_step;
  std::int64_t row_step;
  int vec;
  int lane_bits;
  int units;  ///< in a row
  Dealing repeats;
};

/// For single doubles and 64-bit indices. `form` and `batch` are places in kForms and kBatches.
Entry list_kernel(Variant variant, std::size_t form, std::size_t batch);
/// A replay is always coalesced, so kPlain is kCoalesced.
Entry replay_kernel(Variant variant, std::size_t form, std::size_t batch);
/// For every other shape. A thread accesses `unit_bytes` at once, 4, 8 or 16; for an atomic, one
/// element; for an add, one element or 16.
Entry row_kernel(Operation operation, const Shape& shape, int unit_bytes, int vec);

}  // namespace spatter::cuda
