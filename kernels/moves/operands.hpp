#pragma once

#include "kernels/family.hpp"
#include "kernels/moves/form.hpp"

// What the gathers and scatters of every backend share: which array holds what.
namespace spatter {

/// In the order in which they are given banks.
enum MoveOperand : std::size_t {
  kSource,
  kTarget,
  kGather,
  kScatter,
  kInner,
  kGatherBases,
  kScatterBases,
  kPrivateCopies,  ///< of each field of the target: one for each thread, in whole pages
  kMoveOperands
};

/// The job's row in kForms. Adds are atomic only where two workers can meet in a cell, so not with
/// `one_worker`; its loop must then make them in order.
std::size_t form_of(const Job& job, bool one_worker = false);

/// The place in kBatches of the largest that `vec` holds; 0 stands for 1.
std::size_t batch_number(Index vec);

/// Whether the job moves single elements: not rows or fields, and not nothing, as Count does.
bool moves_single_elements(const Job& job);

inline constexpr int kMostWholeBits = 10;
/// Whole numbers from 2^bits to under twice that; with no bits, ones.
Fill whole_numbers(int element_bytes, int bits, Index phase);
/// The sum of `terms` whole numbers of up to 2 to this power is exact, in any order. It is negative
/// if that of ones is not.
int spare_bits(int element_bytes, Index terms);

/// What the slot of one field of the source holds.
Fill source_values(const Job& job, int field);

/// Where the repeats of a job start in its source and its target.
class Walks {
 public:
  explicit Walks(const Pattern& pattern);

  /// In rows. `array` is kSource or kTarget.
  Index start_of(MoveOperand array, Index repeat) const;
  /// With no table.
  Walk walk(MoveOperand array) const;
  /// For a device that has pointers.
  Walk walk(MoveOperand array, const Arrays& arrays, Index workset) const;

 private:
  bool is_dense(MoveOperand array) const {
    return !(array == kSource ? pattern_.gather : pattern_.scatter);
  }
  Index dense_length(MoveOperand array) const {
    return array == kSource ? pattern_.length : pattern_.target_length();
  }

  const Pattern& pattern_;
  std::array<Bases, 2> bases_;
};

/// For a device that has pointers.
Operands operands_of(const Job& job, const Arrays& arrays, Index workset);

/// One for each MoveOperand. Throws Skip.
std::vector<ArraySpec> move_operands(const Job& job, const Split& widest);
/// Of a pass that moves `elements`.
Traffic move_traffic(const Job& job, Index elements, Index line_bytes, Index cache_bytes);
/// Into every workset, as wide as the operand's elements.
void upload_list(const Job& job, const Arrays& arrays, std::size_t operand,
                 std::span<const Index> values);
/// The lists and the tables of bases of both sides.
void upload_sides(const Job& job, const Arrays& arrays);

/// The family's check. Throws WrongResult.
void check_moves(const Job& job, const Arrays& arrays, const CheckedPasses& done);

}  // namespace spatter
