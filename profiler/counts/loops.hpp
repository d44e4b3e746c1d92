#pragma once

// The loops that ptxas may unroll, after which it merges accesses of different trips.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "profiler/counts/address_forms.hpp"

namespace spatter::profiler {

struct Loop {
  std::size_t head = 0;
  std::size_t back = 0;    ///< The jump to its head, which is its last instruction.
  std::size_t copies = 0;  ///< For unroll().
  bool is_nested = false;

  std::size_t size() const { return back - head; }
};

/// In order, those that hold an access to shared memory, no other loop and no "nounroll".
std::vector<Loop> unrollable_loops(const std::vector<ptx::Instruction>& code);

/// Code for analysis only: the copies of a loop have no exits.
struct Unrolled {
  std::vector<ptx::Instruction> code;
  /// For each original instruction, the places of its copies, trip by trip.
  std::vector<std::vector<std::uint32_t>> places;
};

/// With `keeps_loops`, each loop follows its copies, and is not among the `places`.
Unrolled unroll(const std::vector<ptx::Instruction>& code, std::span<const Loop> loops,
                bool keeps_loops);

struct Trips {
  bool is_constant = false;
  /// Only for a loop of few trips, each of which makes all its accesses.
  std::optional<std::size_t> count;
};

/// `peeled` has two or more copies of the loop, and `forms` are of its code.
Trips trips_of(const Loop& loop, const std::vector<ptx::Instruction>& code, const Unrolled& peeled,
               const std::vector<OperandForms>& forms);

/// Whether ptxas unrolls the whole of such a loop. Of the others it unrolls some, wholly or in
/// part.
bool is_surely_unrolled(const std::vector<ptx::Instruction>& code, const Loop& loop,
                        std::size_t trips);

}  // namespace spatter::profiler
