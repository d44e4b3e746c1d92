#pragma once

#include <array>

#include "kernels/field_kernels.hpp"

namespace spatter {

struct FieldArrays {
  std::array<double*, kMostFieldArrays> out;
  std::array<const double*, kMostFieldArrays> in;
  Index n;
};

/// Computes the points [begin, end), which are consecutive in memory.
using FieldLoop = void (*)(const FieldArrays&, Index begin, Index end);

/// Compiled for the SIMD target in use.
FieldLoop field_loop(const FieldKernel& kernel, int inputs);

}  // namespace spatter
