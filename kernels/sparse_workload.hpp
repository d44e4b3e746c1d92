#pragma once

#include "kernels/backend.hpp"

namespace spatter {

/// What the gathers and scatters of every backend share: which array holds what.
class SparseWorkload : public Workload {
 public:
  void poison() final;

 protected:
  /// Elements [begin, end) of an array become first + step x (position, or position mod period).
  struct Fill {
    Index begin;
    Index end;
    double first;
    double step = 0;
    Index period = 0;
  };

  SparseWorkload(Job job, Layout layout);

  /// Fills the sources and the lists. Call it once the memory exists.
  void load();
  virtual void fill(Index workset, Array array, const Fill& values) = 0;
  virtual void upload(Index workset, Array array, std::span<const Index> values) = 0;

  const Job& job() const { return job_; }
  const Layout& layout() const { return layout_; }
  const Form& form() const { return kForms[form_of(job_)]; }
  /// Where a repeat starts in kSource or kTarget.
  Index start_of(Array array, Index repeat) const;
  /// A dense array's walk has a phase for each slot, and its `shift` is the length of a slot.
  Walk walk(Array array, const Index* table) const;

  /// For a job whose arrays all lie in one block.
  Operands operands_in(void* block, Index workset) const;
  Walk walk_in(void* block, Index workset, Array array) const;

 private:
  bool is_dense(Array array) const {
    return !(array == kSource ? job_.pattern.gather : job_.pattern.scatter);
  }

  Job job_;
  Layout layout_;
  std::array<Bases, 2> bases_;
};

}  // namespace spatter
