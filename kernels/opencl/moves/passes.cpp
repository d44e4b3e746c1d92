#include <fmt/format.h>

#include "kernels/opencl/moves/list_passes.hpp"
#include "text/number.hpp"

namespace spatter::opencl {
namespace {

// When k work items add to one cell by compare-and-swap, they can make k x k / 2 attempts.
constexpr Index kMostSwapsOfACell = 8192;

class MovePasses final : public ListPasses {
 public:
  MovePasses(Buffers& buffers, const Job& job, const Arrays& arrays)
      : ListPasses(buffers, job, arrays),
        form_(kForms[form_of(job)]),
        moves_rows_(!moves_single_elements(job)) {
    if (is_atomic(form_.operation) && pattern_.shape.element_bytes == 8 &&
        !has_extension(programs_.device(), "cl_khr_int64_base_atomics")) {
      throw Skip("the device has no 64-bit atomics");
    }
    if (form_.operation == Operation::kAtomicAdd && !on_host_) require_bounded_adds();
  }

  Choices choices() const override {
    if (!on_host_) {
      Choices choices{{"coalesced", "plain"}, {4, 1, 2, 8, 16}, {kDefaultGroup, 64, 128, 512}};
      if (!by_list_) choices.variants.pop_back();
      return choices;
    }
    if (!by_list_) return {{"plain"}, {pattern_.length >= 8 ? 8 : 1, 4}, {1}};
    Choices choices{
        {"plain", "prefetch", "stream", "stream-prefetch"}, {8, 16}, {1024}, {1}, {2}, {128, 64}};
    if (moves_rows_) choices.vecs = {pattern_.shape.fields > 1 ? 32 : 8};
    if (moves_rows_) choices.blocks = {64};
    return choices;
  }

  void require(const Tuning& tuning) override { require_launchable(tuning); }

 private:
  void require_bounded_adds() const {
    try {
      checked(
          [&] { programs_.kernel({"moves/access.cl"}, access_options(form_), "has_native_add"); });
    } catch (const Skip&) {
      const Index most = most_accesses_to_a_row(*pattern_.scatter, pattern_.count);
      if (most <= kMostSwapsOfACell) return;
      throw Skip(fmt::format(
          "{} adds meet in one cell, and this device adds reals by compare-and-swap, which could "
          "take minutes for more than {}",
          most, kMostSwapsOfACell));
    }
  }

  cl::Kernel& kernel(const Tuning& tuning) const {
    const Index batch = std::min<Index>(vec_of(tuning), 8);
    if (moves_rows_) {
      return programs_.kernel(
          {"moves/access.cl", "moves/units.cl", "moves/rows.cl"},
          fmt::format("{} -DIN_FLIGHT={} -DCOUNTS={:d}", unit_options(form_, tuning),
                      is_coalesced(tuning) ? batch : 1, form_.counts),
          "rows");
    }
    std::string name = fmt::format("{}_{}", by_list_ ? "list" : "replay", tuning.variant);
    std::ranges::replace(name, '-', '_');
    return programs_.kernel(
        {"moves/access.cl", "moves/elements.cl"},
        fmt::format("{} -DVEC={} -DLANES={}", access_options(form_), vec_of(tuning), batch), name);
  }

  Index largest_group(const Tuning& tuning) const override {
    return programs_.largest_group(kernel(tuning));
  }

  Enqueue prepare(const Tuning& tuning) const override {
    const bool coalesces = is_coalesced(tuning);
    // In a replay that is not coalesced, one work item makes whole repeats.
    const Index rows_each = by_list_ || (moves_rows_ && coalesces) ? vec_of(tuning)
                            : coalesces                            ? 1
                                                                   : pattern_.length;
    const Index groups = ceil_div(pattern_.length, rows_each);
    return [=, this, &launched = kernel(tuning), dealt = split(tuning), group = group_of(tuning)](
               Index workset, Index repeat) {
      Arguments arguments(launched);
      add_lists(arguments, workset, repeat);
      if (moves_rows_ || !by_list_) add_repeats(arguments, workset, dealt);
      if (moves_rows_)
        arguments.add(groups, rows_each, coalesces ? 1 : rows_each, coalesces ? groups : 1);
      if (moves_rows_ || tuning.prefetches()) arguments.add(accesses_ahead(tuning));
      programs_.enqueue(launched, dealt.workers * groups * lanes_of(tuning, form_.operation),
                        group);
    };
  }

  Form form_;
  bool moves_rows_;
};

const OpenclLoops kLoops("moves", make_passes<MovePasses>);

}  // namespace
}  // namespace spatter::opencl
