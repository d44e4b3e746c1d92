#pragma once

#include "kernels/moves/form.hpp"

// What the sums of every backend are specialised on. nvcc reads this file, so it is C++17.
namespace spatter {

/// What a row adds up. `g` is the list, and `s` the source.
enum class Terms {
  kGathered,  ///< s[g[j]]
  kWeighted,  ///< v[j] x s[g[j]]
  /// s[g[j] + the sign bit of the term before it in its row]. No term is negative, which neither
  /// compiler nor core can know. Of a wide term, a loop waits for the first element that it loads.
  kChained,
};

/// Beside the Operands of a gather. Those that a kernel does not use are null.
struct RowOperands {
  const void* offsets;  ///< as wide as the list's entries; without them, bags are equal
  const void* values;
};

}  // namespace spatter
