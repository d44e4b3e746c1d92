#pragma once

#include <cstdint>

// nvcc reads this file, so it is C++17.
namespace spatter {

inline constexpr int kMostFields = 32;
inline constexpr std::int64_t kLargestWidth = 16384;
inline constexpr std::int64_t kLargestBag = std::int64_t{1} << 20;

/// What one index moves: a row of `width` neighbouring elements, in each of `fields` arrays.
struct Shape {
  int element_bytes = 8;  ///< of a double or a float
  int index_bytes = 8;
  std::int64_t width = 1;
  int fields = 1;
  std::int64_t bag = 1;  ///< rows that are added into one

  constexpr std::int64_t row_bytes() const { return width * element_bytes; }
  constexpr bool is_one_element() const { return width == 1 && fields == 1; }
};

}  // namespace spatter
