#pragma once

#include <functional>
#include <span>

#include "patterns/index_list.hpp"

// The array kernels of the abc paper: what they read and write, and a plain reference for each.
// The four CFD kernels follow textbook formulas; they are not JAXA's UPACS code.
namespace spatter {

inline constexpr Index kMostFieldArrays = 32;
inline constexpr Index kLeastGridEdge = 4;
inline constexpr double kHeatRatio = 1.4;
inline constexpr double kConductivity = 1.0 / (0.72 * (kHeatRatio - 1));  ///< over the viscosity

/// The points that a kernel writes, as rows of consecutive elements.
struct FieldRegion {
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
using FieldReader = std::function<double(int array, Index offset)>;

struct FieldKernel {
  bool on_grid;  ///< n is the edge of a cube, not a length
  int inputs;    ///< 0: all but one of the case's `arrays`
  int outputs;
  bool accumulates;
  FieldRegion (*region)(Index n);
  /// Distinct elements read from each input in one pass.
  Index (*reads)(Index n);
  /// The outputs at one point.
  void (*reference)(const FieldReader& in, int inputs, Index n, std::span<double> out);

  int inputs_for(Index arrays) const { return inputs > 0 ? inputs : static_cast<int>(arrays) - 1; }
};

extern const FieldKernel kVectorAdd;
extern const FieldKernel kConvectiveFlux;
extern const FieldKernel kViscousFlux;
extern const FieldKernel kMuscl;
extern const FieldKernel kFaceValues;

/// What input number `array` holds: a multiple of 1/1024 in [1, 2), so that sums are exact.
constexpr double field_value(int array, Index position) {
  const std::uint64_t mixed =
      (static_cast<std::uint64_t>(position) * 64 + array + 1) * 0x9e3779b97f4a7c15U;
  return 1 + static_cast<int>(((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U) >> 54) / 1024.0;
}

}  // namespace spatter
