#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What the loops of every backend are specialised on. nvcc reads this file, so it is C++17.
namespace spatter {

enum class Operation { kAssign, kAdd, kAtomicAdd, kExchange };

/// One loop: target[scatter[j]] (operation) source[gather[j]].
struct Form {
  bool gathers;
  bool scatters;
  bool nested;  ///< j goes through an inner list first
  Operation operation;
};

inline constexpr std::array<Form, 9> kForms = {{
    {false, false, false, Operation::kAssign},
    {true, false, false, Operation::kAssign},
    {false, true, false, Operation::kAssign},
    {true, true, false, Operation::kAssign},
    {false, true, false, Operation::kAdd},
    {false, true, false, Operation::kAtomicAdd},
    {false, true, false, Operation::kExchange},
    {true, false, true, Operation::kAssign},
    {false, true, true, Operation::kAssign},
}};

/// The elements that a work item can move; each has its own compiled loop.
inline constexpr std::array<int, 7> kVecs = {1, 2, 4, 8, 16, 32, 64};

/// Every target cell holds this before a pass. No source value equals it.
inline constexpr double kPoison = -1.0;

/// The arrays of one workset, wherever they lie. Those that a form does not use are null.
struct Operands {
  double* target;
  const double* source;
  const std::int64_t* gather;
  const std::int64_t* scatter;
  const std::int64_t* inner;
};

/// Repeat i starts at first + (i / period) x shift, plus table[i mod period] if period > 1.
struct Walk {
  const std::int64_t* table;
  std::int64_t period;
  std::int64_t first;
  std::int64_t shift;
};

}  // namespace spatter
