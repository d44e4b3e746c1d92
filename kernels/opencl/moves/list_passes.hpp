#pragma once

#include "kernels/moves/operands.hpp"
#include "kernels/opencl/buffers.hpp"

namespace spatter::opencl {

/// What the passes of every kernel that goes through lists share.
class ListPasses : public Passes {
 public:
  ListPasses(Buffers& buffers, const Job& job, const Arrays& arrays);

  double run(const Tuning& tuning, Index workset, Index passes) final;
  Split split(const Tuning& tuning) const final;

 protected:
  static constexpr Index kDefaultGroup = 256;

  /// Enqueues one repeat where the list is split, or else all of them.
  using Enqueue = std::function<void(Index workset, Index repeat)>;
  virtual Enqueue prepare(const Tuning& tuning) const = 0;
  /// The most work items that this tuning's kernel takes in a group.
  virtual Index largest_group(const Tuning& tuning) const = 0;

  static bool is_coalesced(const Tuning& tuning) { return tuning.variant == "coalesced"; }
  static Index vec_of(const Tuning& tuning) { return std::max<Index>(tuning.vec, 1); }

  /// Throws Skip if the variant or the group does not suit the job on this device.
  void require_launchable(const Tuning& tuning) const;
  /// 0 leaves the size to the runtime. A replay on a CPU needs to know it.
  Index group_of(const Tuning& tuning) const;
  /// The elements of a row that are accessed at once: up to a line on a CPU, 16 bytes on a GPU.
  Index unit_width(const Tuning& tuning, Operation operation) const;
  Index lanes_of(const Tuning& tuning, Operation operation) const;
  /// How many accesses ahead to prefetch.
  Index accesses_ahead(const Tuning& tuning) const;

  /// What access.cl wants defined.
  std::string access_options(const Form& form) const;
  /// The same for units.cl too.
  std::string unit_options(const Form& form, const Tuning& tuning) const;

  void add_array(Arguments& arguments, Index workset, std::size_t operand) const;
  /// The target, the source and LIST_PARAMETERS.
  void add_lists(Arguments& arguments, Index workset, Index repeat) const;
  /// REPEAT_PARAMETERS.
  void add_repeats(Arguments& arguments, Index workset, const Split& dealt) const;

  Programs& programs_;
  const Job& job_;
  const Pattern& pattern_;
  bool on_host_;
  bool by_list_;

 private:
  Buffers& buffers_;
  Arrays arrays_;
  Walks walks_;
};

}  // namespace spatter::opencl
