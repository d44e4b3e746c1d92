#pragma once

#include "kernels/moves/operands.hpp"

namespace spatter {

/// A copy of the target for each thread to add into, in place of atomic adds. The copies hold
/// zeros between passes.
class PrivateCopies {
 public:
  PrivateCopies(const Job& job, const Arrays& arrays);

  /// The job's operands, with the thread's copy for the target.
  const Operands& of(Index workset, int thread) const {
    return operands_[workset * threads_ + thread];
  }

  /// Adds the copies to the target of `shared`, and zeroes them. Every thread of the team calls it.
  void reduce(Index workset, int thread, const Operands& shared) const;

 private:
  Index threads_;
  Index elements_;  // of each field of the target
  Index pitch_;     // from one thread's copy to the next
  std::vector<Operands> operands_;
};

}  // namespace spatter
