#include "kernels/cuda/moves/list_passes.hpp"
#include "text/number.hpp"

namespace spatter::cuda {
namespace {

struct NamedVariant {
  std::string_view name;
  Variant variant;
};

constexpr auto kVariants = std::to_array<NamedVariant>({
    {"coalesced", Variant::kCoalesced},
    {"readonly", Variant::kReadOnly},
    {"streaming", Variant::kStreaming},
    {"bypass", Variant::kBypass},
    {"plain", Variant::kPlain},
});

// cudaMemcpyAsync, to hold Copy against. A trial never picks it.
constexpr std::string_view kMemcpy = "memcpy";

class MovePasses final : public ListPasses {
 public:
  MovePasses(CardMemory& memory, const Job& job, const Arrays& arrays)
      : ListPasses(memory, job, arrays), form_(form_of(job)) {}

  Choices choices() const override {
    Choices choices{{}, {4, 1, 2, 8, 16}, {kDefaultBlock, 128, 512, 1024}};
    for (const auto& [name, variant] : kVariants) {
      const Grid grid = grid_of({name});
      const bool is_coalesced_too = variant == Variant::kPlain && replays() && grid.unit_bytes == 0;
      if (grid.entry != nullptr && !is_coalesced_too) choices.variants.push_back(name);
    }
    return choices;
  }

  void require(const Tuning& tuning) override {
    if (tuning.variant != kMemcpy || job_.kernel->has_indices() || replays())
      ListPasses::require(tuning);
  }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    return tuning.variant == kMemcpy ? time_copies(workset, passes)
                                     : ListPasses::run(tuning, workset, passes);
  }

 private:
  double time_copies(Index workset, Index passes) {
    return memory_.timeline().time(passes, [&](Index pass) {
      const Operands& o = operands((workset + pass) % job_.worksets);
      for (int field = 0; field < o.shape.fields; ++field) {
        ensure(
            cudaMemcpyAsync(o.target[field], o.source[field], pattern_.length * o.shape.row_bytes(),
                            cudaMemcpyDeviceToDevice, memory_.timeline().stream()),
            "cudaMemcpyAsync");
      }
    });
  }

  Grid grid_of(const Tuning& tuning) const override {
    const auto* named = std::ranges::find(kVariants, tuning.variant, &NamedVariant::name);
    if (named == kVariants.end()) return {};
    Grid grid{nullptr, std::max<Index>(tuning.vec, 1),
              tuning.block > 0 ? tuning.block : kDefaultBlock};
    const Shape& shape = pattern_.shape;
    if (moves_single_elements(job_) && !replays()) {
      grid.entry = list_kernel(named->variant, form_, batch_number(grid.vec), shape);
      grid.threads_each = ceil_div(pattern_.length, grid.vec);
    } else if (moves_single_elements(job_) && shape.element_bytes + shape.index_bytes == 16) {
      grid.entry = replay_kernel(named->variant, form_, batch_number(grid.vec));
      grid.threads_each = pattern_.length;
    }
    const bool plain = named->variant == Variant::kPlain;
    if (grid.entry == nullptr && (plain || named->variant == Variant::kCoalesced)) {
      grid.unit_bytes = plain ? shape.element_bytes : widest_unit();
      grid.lanes = plain ? 1 : lanes_across(shape.row_bytes(), grid.unit_bytes);
      grid.entry = row_kernel(
          {form_, shape, replays(), static_cast<int>(grid.vec), static_cast<int>(grid.unit_bytes)});
      grid.threads_each = grid.lanes * ceil_div(pattern_.target_length(), grid.vec);
    }
    return grid;
  }

  Index widest_unit() const {
    const Operation operation = kForms[form_].operation;
    const Index row = pattern_.shape.row_bytes();
    if (operation == Operation::kAssign && row % 16 == 8) return 8;
    return row % 16 == 0 && !is_atomic(operation) && !kForms[form_].counts
               ? 16
               : pattern_.shape.element_bytes;
  }

  void start_pass(const Tuning& tuning, const Grid& grid, Index /*workset*/,
                  RowArguments a) override {
    const Index workers = a.repeats.workers;
    if (grid.unit_bytes > 0) {
      const bool plain = tuning.variant == "plain";
      a.group_step = plain ? grid.vec : 1;
      a.row_step = plain ? 1 : a.groups;
      return start(grid, workers, a);
    }
    if (replays())
      return start(grid, workers, ReplayArguments{Untyped::of(a.operands), a.length, a.repeats});
    start(grid, workers, ListArguments{Untyped::of(a.operands), a.length, a.vec});
  }

  std::size_t form_;
};

const CudaLoops kLoops("moves", make_passes<MovePasses>);

}  // namespace

std::vector<std::string_view> variant_names() {
  std::vector<std::string_view> names = {kMemcpy};
  for (const auto& [name, variant] : kVariants) names.push_back(name);
  return names;
}

}  // namespace spatter::cuda
