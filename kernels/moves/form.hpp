#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "patterns/shape.hpp"

// What the loops of every backend are specialised on. nvcc reads this file, so it is C++17.
namespace spatter {

enum class Operation { kAssign, kAdd, kAtomicAdd, kExchange };

constexpr bool is_atomic(Operation operation) {
  return operation == Operation::kAtomicAdd || operation == Operation::kExchange;
}

/// For the last branch of an `if constexpr`: a loop that lacks an operation must not compile.
template <Operation>
inline constexpr bool kIsHandled = false;

/// One loop: target[scatter[j]] (operation) source[gather[j]].
struct Form {
  bool gathers;
  bool scatters;
  bool nested;  ///< j goes through an inner list first
  Operation operation;
  bool counts = false;  ///< 1 takes the place of the source
};

inline constexpr std::array<Form, 15> kForms = {{
    {false, false, false, Operation::kAssign},
    {true, false, false, Operation::kAssign},
    {false, true, false, Operation::kAssign},
    {true, true, false, Operation::kAssign},
    {false, true, false, Operation::kAdd},
    {false, true, false, Operation::kAtomicAdd},
    {false, true, false, Operation::kExchange},
    {true, false, true, Operation::kAssign},
    {false, true, true, Operation::kAssign},
    {true, true, false, Operation::kAdd},
    {true, true, false, Operation::kAtomicAdd},
    {true, true, false, Operation::kExchange},
    {false, true, true, Operation::kExchange},
    {false, true, false, Operation::kAdd, true},
    {false, true, false, Operation::kAtomicAdd, true},
}};

/// A work item moves a power of two of accesses, up to this.
inline constexpr int kLargestVec = 64;
/// The accesses that a compiled loop moves at a time. A larger `vec` goes round the last.
inline constexpr std::array<int, 5> kBatches = {1, 2, 4, 8, 16};

/// The arrays of one workset, wherever they lie. Those that a form does not use are null.
struct Operands {
  Shape shape;
  const void* gather;
  const void* scatter;
  const void* inner;
  void* target[kMostFields];
  const void* source[kMostFields];
};

/// The operands of a loop over single elements, with their types.
template <class Element, class Entry>
struct Typed {
  Element* target;
  const Element* source;
  const Entry* gather;
  const Entry* scatter;
  const Entry* inner;

  static Typed of(const Operands& o) {
    return {static_cast<Element*>(o.target[0]), static_cast<const Element*>(o.source[0]),
            static_cast<const Entry*>(o.gather), static_cast<const Entry*>(o.scatter),
            static_cast<const Entry*>(o.inner)};
  }

  /// Gives void pointers their types.
  template <class T, class Listed>
  constexpr Typed<T, Listed> as() const {
    return {static_cast<T*>(target), static_cast<const T*>(source),
            static_cast<const Listed*>(gather), static_cast<const Listed*>(scatter),
            static_cast<const Listed*>(inner)};
  }
};

/// Repeat i starts at row first + (i / period) x shift, plus table[i mod period] if period > 1.
/// A dense array has no table: it has a phase for each slot, and `shift` is the length of a slot.
struct Walk {
  const std::int64_t* table;
  std::int64_t period;
  std::int64_t first;
  std::int64_t shift;
};

}  // namespace spatter
