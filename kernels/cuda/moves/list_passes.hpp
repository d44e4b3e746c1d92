#pragma once

#include "kernels/cuda/card_memory.hpp"
#include "kernels/cuda/moves/device_code.hpp"
#include "kernels/moves/operands.hpp"

namespace spatter::cuda {

/// One tuning's kernel and grid.
struct Grid {
  const void* entry = nullptr;
  Index vec = 1;
  Index block = 0;
  Index threads_each = 0;  ///< that make one repeat
  Index lanes = 1;
  Index unit_bytes = 0;  ///< 0 unless it takes RowArguments
};

/// What the passes of every kernel that goes through lists share.
class ListPasses : public Passes {
 public:
  ListPasses(CardMemory& memory, const Job& job, const Arrays& arrays);

  void require(const Tuning& tuning) override;
  double run(const Tuning& tuning, Index workset, Index passes) override;
  /// As many workers as are resident at once, so that a replay runs in one wave.
  Split split(const Tuning& tuning) const final;

 protected:
  static constexpr Index kDefaultBlock = 256;

  /// Its entry is null if the tuning does not apply.
  virtual Grid grid_of(const Tuning& tuning) const = 0;
  /// `arguments` have all but the steps between a group's rows.
  virtual void start_pass(const Tuning& tuning, const Grid& grid, Index workset,
                          RowArguments arguments) = 0;

  bool replays() const { return pattern_.count > 1; }
  const Operands& operands(Index workset) const { return worksets_[workset].operands; }

  template <class Arguments>
  void start(const Grid& grid, Index workers, const Arguments& arguments) {
    launch(grid.entry, (grid.threads_each * workers + grid.block - 1) / grid.block, grid.block,
           memory_.timeline().stream(), arguments);
  }

  CardMemory& memory_;
  const Job& job_;
  const Pattern& pattern_;

 private:
  struct Workset {
    Operands operands;
    Walk source;
    Walk target;
  };

  RowArguments arguments_of(const Grid& grid, Index workers, const Workset& workset) const;

  std::vector<Workset> worksets_;
};

}  // namespace spatter::cuda
