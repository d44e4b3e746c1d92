#include <bit>

#include "kernels/cuda/moves/list_passes.hpp"
#include "kernels/cuda/rows/device_code.hpp"
#include "kernels/rows/rows.hpp"

namespace spatter::cuda {
namespace {

int bits_of(Index power_of_two) {
  return std::countr_zero(static_cast<std::uint64_t>(power_of_two));
}

// Under `plain` a thread has a row. Under `coalesced` `vec` threads share it, and a second launch
// adds the pieces of long rows.
class RowPasses final : public ListPasses {
 public:
  RowPasses(CardMemory& memory, const Job& job, const Arrays& arrays)
      : ListPasses(memory, job, arrays), arrays_(arrays), pieces_(std::ssize(pieces_of(job)) / 3) {}

  Choices choices() const override {
    return {{"coalesced"},
            sharers_to_try(job_, grid_of({"coalesced"}).lanes),
            {kDefaultBlock, 128, 512, 1024}};
  }

 private:
  Grid grid_for(SumKey::Tasks tasks, bool is_plain, Index sharers, Index block) const {
    const Shape& shape = pattern_.shape;
    const bool is_wide = !is_plain && tasks != SumKey::kPieces && shape.row_bytes() % 16 == 0;
    const int unit_bytes = is_wide ? 16 : shape.element_bytes;
    const Index lanes = is_plain ? 1 : lanes_across(shape.row_bytes(), unit_bytes);
    sharers = sharers_within(job_, is_plain ? 1 : sharers, lanes, block);
    return {sum_kernel({terms_of(*job_.kernel), shape, tasks, unit_bytes}),
            sharers,
            block,
            lanes * sharers * (tasks == SumKey::kPieces ? pieces_ : pattern_.target_length()),
            lanes,
            unit_bytes};
  }

  Grid grid_of(const Tuning& tuning) const override {
    if (tuning.variant != "plain" && tuning.variant != "coalesced") return {};
    return grid_for(replays() ? SumKey::kReplayedRows : SumKey::kRows, tuning.variant == "plain",
                    tuning.vec, tuning.block > 0 ? tuning.block : kDefaultBlock);
  }

  void start_pass(const Tuning& tuning, const Grid& grid, Index workset, RowArguments a) override {
    const bool cuts_rows = pieces_ > 0 && tuning.variant != "plain";
    SumArguments arguments{a, row_operands_of(arrays_, workset),
                           static_cast<const Index*>(arrays_.pointer(workset, kPieces)),
                           cuts_rows ? longest_piece(job_) : INT64_MAX, bits_of(grid.vec)};
    start(grid, a.repeats.workers, arguments);
    if (!cuts_rows) return;
    const Grid rest = grid_for(SumKey::kPieces, false, INT64_MAX, kDefaultBlock);
    arguments.list.groups = rest.threads_each / rest.lanes;
    arguments.list.lane_bits = bits_of(rest.lanes);
    arguments.list.units = static_cast<int>(pattern_.shape.width);
    arguments.sharer_bits = bits_of(rest.vec);
    start(rest, 1, arguments);
  }

  Arrays arrays_;
  Index pieces_;
};

const CudaLoops kLoops("rows", make_passes<RowPasses>);

}  // namespace
}  // namespace spatter::cuda
