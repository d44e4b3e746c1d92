#pragma once

#include <functional>
#include <span>

#include "kernels/family.hpp"

// The array kernels of the abc paper: what they read and write, and a plain reference for each.
// The four CFD kernels follow textbook formulas; they are not JAXA's UPACS code.
namespace spatter {

inline constexpr Index kLeastGridEdge = 4;
inline constexpr double kHeatRatio = 1.4;
inline constexpr double kConductivity = 1.0 / (0.72 * (kHeatRatio - 1));  ///< over the viscosity

/// The points that a kernel writes, as rows of consecutive elements.
struct GridRegion {
  Index elements;  ///< in each array
  Index first;     ///< the first point written
  Index row_length;
  Index rows = 1;  ///< in each plane
  Index planes = 1;
  Index row_pitch = 0;
  Index plane_pitch = 0;

  Index points() const { return row_length * rows * planes; }
  Index row_start(Index row) const {
    return first + row / rows * plane_pitch + row % rows * row_pitch;
  }
};

/// Input number `array` at `offset` elements from the point in hand.
using InputReader = std::function<double(int array, Index offset)>;

struct ArrayKernel : Kernel {
  bool on_grid;  ///< n is the edge of a cube, not a length
  int inputs;    ///< 0: all but one of the shape's fields
  int outputs;
  GridRegion (*region)(Index n);
  /// Distinct elements read from each input in one pass.
  Index (*reads)(Index n);
  /// The outputs at one point.
  void (*reference)(const InputReader& in, int inputs, Index n, std::span<double> out);

  int inputs_of(const Job& job) const { return inputs > 0 ? inputs : job.pattern.shape.fields - 1; }
};

/// In the order in which they are given banks.
enum ArrayOperand : std::size_t { kOutputs, kInputs };

/// The family's table.
const std::vector<ArrayKernel>& array_kernels();

inline const ArrayKernel& array_kernel_of(const Job& job) {
  return static_cast<const ArrayKernel&>(*job.kernel);
}

/// What input number `array` holds: a multiple of 1/1024 in [1, 2), so that sums are exact.
constexpr double input_value(int array, Index position) {
  const std::uint64_t mixed =
      (static_cast<std::uint64_t>(position) * 64 + array + 1) * 0x9e3779b97f4a7c15U;
  return 1 + static_cast<int>(((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U) >> 54) / 1024.0;
}

}  // namespace spatter
