#pragma once

#include "kernels/cuda/moves/device_code.hpp"
#include "kernels/rows/form.hpp"

// The kernels that sum rows, as the host sees them. C++17, for nvcc.
namespace spatter::cuda {

/// A group of threads has one task: a row, of which it takes at most `longest` terms, or a piece of
/// one. 2^sharer_bits groups in a row have the same task, and take turns along it.
struct SumArguments {
  RowArguments list;
  RowOperands rows;
  const std::int64_t* pieces;
  std::int64_t longest;
  int sharer_bits;
};

struct SumKey {
  enum Tasks { kRows, kReplayedRows, kPieces };

  Terms terms;
  Shape shape;
  Tasks tasks;
  int unit_bytes;  ///< that a thread loads at once: one element, or 16 of a row
};

Entry sum_kernel(const SumKey& key);

}  // namespace spatter::cuda
