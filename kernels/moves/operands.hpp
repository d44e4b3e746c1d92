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

/// Whether the job moves single elements, and not rows, fields or bags.
bool moves_single_elements(const Job& job);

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

/// The family's check. Throws WrongResult.
void check_moves(const Job& job, const Arrays& arrays, const CheckedPasses& done);

}  // namespace spatter
