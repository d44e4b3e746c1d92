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

using Untyped = Typed<void, void>;

/// A block moves a tile of blockDim x vec elements.
struct ListArguments {
  Untyped operands;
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
  Untyped operands;
  std::int64_t length;
  Dealing repeats;
};

/// A worker has `groups` groups of 2^lane_bits threads. A group moves `vec` rows, with its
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
  int units;        ///< in a row
  Dealing repeats;  ///< of a replay; along one list, the operands start where it does
};

/// For single elements. `form` and `batch` are places in kForms and kBatches. Of floats and 32-bit
/// indices it has only the coalesced Copy, Gather, Scatter and GS.
Entry list_kernel(Variant variant, std::size_t form, std::size_t batch, const Shape& shape);
/// For single doubles and 64-bit indices. A replay is always coalesced, so kPlain is kCoalesced.
Entry replay_kernel(Variant variant, std::size_t form, std::size_t batch);

struct RowKey {
  std::size_t form;
  Shape shape;
  bool replays;
  int vec;
  /// What a thread accesses at once: 4, 8 or 16. For an atomic or Count it is one element, and for
  /// an add one element or 16.
  int unit_bytes;
};

/// For every shape.
Entry row_kernel(const RowKey& key);

}  // namespace spatter::cuda
