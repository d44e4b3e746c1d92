#pragma once

#include <array>

#include "kernels/arrays/arrays.hpp"

namespace spatter {

struct ArrayOperands {
  std::array<double*, kMostFields> out;
  std::array<const double*, kMostFields> in;
  Index n;
};

/// Computes the points [begin, end), which are consecutive in memory.
using ArrayLoop = void (*)(const ArrayOperands&, Index begin, Index end);

/// Compiled for the SIMD target in use.
ArrayLoop array_loop(std::string_view kernel, int inputs);

}  // namespace spatter
