#include <fmt/format.h>

#include "kernels/opencl/moves/list_passes.hpp"
#include "kernels/rows/rows.hpp"
#include "text/number.hpp"

namespace spatter::opencl {
namespace {

constexpr Index kMostSharingItems = 512;  // as in sums.cl

// Under `coalesced`, `vec` work items share a row. Otherwise each has `vec` rows.
class RowPasses final : public ListPasses {
 public:
  RowPasses(Buffers& buffers, const Job& job, const Arrays& arrays)
      : ListPasses(buffers, job, arrays), terms_(terms_of(*job.kernel)) {
    if (pattern_.shape.element_bytes == 4 ||
        has_extension(programs_.device(), "cl_khr_int64_base_atomics"))
      pieces_ = std::ssize(pieces_of(job)) / 3;
  }

  Choices choices() const override {
    if (!on_host_) {
      return {{"coalesced"},
              sharers_to_try(job_, lanes_of({"coalesced"}, Operation::kAssign)),
              {kDefaultGroup, 64, 128, 512}};
    }
    if (!by_list_) return {{"plain"}, {8}, {1}};
    return {{"plain", "prefetch"}, {pattern_.shape.fields > 1 ? 32 : 8}, {64}, {1}, {2}, {128, 64}};
  }

  void require(const Tuning& tuning) override {
    if (terms_ == Terms::kChained && tuning.prefetches())
      throw Skip("a prefetch would not wait for the load before it");
    require_launchable(tuning);
  }

 private:
  bool cuts_rows(const Tuning& tuning) const { return pieces_ > 0 && tuning.variant != "plain"; }

  Index sharers_of(const Tuning& tuning, Operation operation) const {
    if (!is_coalesced(tuning)) return 1;
    return sharers_within(job_, operation == Operation::kAssign ? tuning.vec : INT64_MAX,
                          lanes_of(tuning, operation),
                          tuning.block > 0 ? tuning.block : kDefaultGroup);
  }

  // kAssign sums rows, and kAtomicAdd adds their pieces.
  cl::Kernel& kernel(const Tuning& tuning, Operation operation) const {
    return programs_.kernel(
        {"moves/access.cl", "moves/units.cl", "rows/sums.cl"},
        fmt::format("{} -DWEIGHTED={:d} -DCHAINED={:d} -DBAG={} -DSHARERS={}",
                    unit_options({true, false, false, operation}, tuning),
                    terms_ == Terms::kWeighted, terms_ == Terms::kChained,
                    reads_offsets(job_) ? 0 : pattern_.shape.bag, sharers_of(tuning, operation)),
        "sums");
  }

  Index largest_group(const Tuning& tuning) const override {
    Index largest = programs_.largest_group(kernel(tuning, Operation::kAssign));
    if (cuts_rows(tuning))
      largest = std::min(largest, programs_.largest_group(kernel(tuning, Operation::kAtomicAdd)));
    return is_coalesced(tuning) ? std::min(largest, kMostSharingItems) : largest;
  }

  Enqueue launch_of(const Tuning& tuning, Operation operation) const {
    const bool of_pieces = operation == Operation::kAtomicAdd;
    const Index tasks = of_pieces ? pieces_ : pattern_.target_length();
    // In a replay that is not coalesced, one work item makes whole repeats.
    const Index tasks_each = of_pieces || is_coalesced(tuning) ? 1
                             : by_list_                        ? vec_of(tuning)
                                                               : tasks;
    const Index groups = ceil_div(tasks, tasks_each);
    const Index items = groups * lanes_of(tuning, operation) * sharers_of(tuning, operation);
    const Index longest = cuts_rows(tuning) ? longest_piece(job_) : INT64_MAX;
    return [=, this, &launched = kernel(tuning, operation), dealt = split(tuning),
            group = group_of(tuning)](Index workset, Index repeat) {
      Arguments arguments(launched);
      add_lists(arguments, workset, repeat);
      add_repeats(arguments, workset, dealt);
      for (const RowOperand operand : {kValues, kOffsets, kPieces})
        add_array(arguments, workset, operand);
      arguments.add(tasks, groups, tasks_each, longest, accesses_ahead(tuning));
      programs_.enqueue(launched, dealt.workers * items, group);
    };
  }

  Enqueue prepare(const Tuning& tuning) const override {
    Enqueue rows = launch_of(tuning, Operation::kAssign);
    if (!cuts_rows(tuning)) return rows;
    return [rows, pieces = launch_of(tuning, Operation::kAtomicAdd)](Index workset, Index repeat) {
      rows(workset, repeat);
      pieces(workset, repeat);
    };
  }

  Terms terms_;
  Index pieces_ = 0;
};

const OpenclLoops kLoops("rows", make_passes<RowPasses>);

}  // namespace
}  // namespace spatter::opencl
