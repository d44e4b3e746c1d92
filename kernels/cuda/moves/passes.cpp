#include <fmt/format.h>

#include <bit>

#include "kernels/cuda/card_memory.hpp"
#include "kernels/cuda/moves/device_code.hpp"
#include "kernels/moves/operands.hpp"
#include "text/number.hpp"

namespace spatter::cuda {
namespace {

constexpr Index kDefaultBlock = 256;
constexpr Index kLargestBlock = 1024;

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

/// One tuning's kernel and grid.
struct Grid {
  const void* entry = nullptr;
  Index vec = 1;
  Index block = 0;
  Index threads_each = 0;  // that make one repeat
  Index lanes = 1;
  Index unit_bytes = 0;  // 0 unless it is a row kernel
};

class MovePasses final : public Passes {
 public:
  MovePasses(CardMemory& memory, const Job& job, const Arrays& arrays)
      : memory_(memory), job_(job), pattern_(job.pattern), form_(form_of(job)) {
    const Walks walks(pattern_);
    for (Index workset = 0; workset < job.worksets; ++workset) {
      worksets_.push_back({operands_of(job, arrays, workset), walks.walk(kSource, arrays, workset),
                           walks.walk(kTarget, arrays, workset)});
    }
  }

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
    if (tuning.variant == kMemcpy && !job_.kernel->has_indices() && !replays()) return;
    const Grid grid = grid_of(tuning);
    if (grid.entry == nullptr)
      throw Skip(fmt::format("the variant '{}' does not apply to this case", tuning.variant));
    if (grid.block > kLargestBlock)
      throw Skip(fmt::format("a CUDA block has at most {} threads", kLargestBlock));
    cudaFuncAttributes limits{};
    ensure(cudaFuncGetAttributes(&limits, grid.entry), "cudaFuncGetAttributes");
    if (grid.block > limits.maxThreadsPerBlock) {
      throw Skip(fmt::format("with {} registers a thread, this kernel allows a block of at most {}",
                             limits.numRegs, limits.maxThreadsPerBlock));
    }
    if (ceil_div(grid.threads_each * split(tuning).workers, grid.block) > INT32_MAX)
      throw Skip("needs more blocks than a grid has; raise vec or block");
  }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    if (tuning.variant == kMemcpy) return time_copies(workset, passes);
    const Grid grid = grid_of(tuning);
    const Index workers = split(tuning).workers;
    memory_.persist(worksets_[workset].operands.source[0]);
    return memory_.timeline().time(passes, [&](Index pass) {
      start_pass(tuning, grid, workers, worksets_[(workset + pass) % job_.worksets]);
    });
  }

  // As many workers as are resident at once, so that a replay runs in one wave.
  Split split(const Tuning& tuning) const override {
    Split dealt = interleaved_split(pattern_, memory_.card().resident_threads);
    if (!replays()) return dealt;
    const Grid grid = grid_of(tuning);
    int blocks = 0;
    ensure(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, grid.entry,
                                                         static_cast<int>(grid.block), 0),
           "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    const Index resident = memory_.card().multiprocessors * blocks * grid.block;
    dealt.workers = std::clamp<Index>(resident / grid.threads_each, 1, dealt.workers);
    return dealt;
  }

 private:
  struct Workset {
    Operands operands;
    Walk source;
    Walk target;
  };

  bool replays() const { return pattern_.count > 1; }

  double time_copies(Index workset, Index passes) {
    return memory_.timeline().time(passes, [&](Index pass) {
      const Operands& o = worksets_[(workset + pass) % job_.worksets].operands;
      for (int field = 0; field < o.shape.fields; ++field) {
        ensure(
            cudaMemcpyAsync(o.target[field], o.source[field], pattern_.length * o.shape.row_bytes(),
                            cudaMemcpyDeviceToDevice, memory_.timeline().stream()),
            "cudaMemcpyAsync");
      }
    });
  }

  Grid grid_of(const Tuning& tuning) const {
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
    const bool is_atomic = operation == Operation::kAtomicAdd || operation == Operation::kExchange;
    return row % 16 == 0 && !is_atomic ? 16 : pattern_.shape.element_bytes;
  }

  void start_pass(const Tuning& tuning, const Grid& grid, Index workers, const Workset& workset) {
    const auto stepping = [&](const Walk& walk, bool indexed) {
      const Index phase_step = workers % walk.period;
      return Stepping{walk, phase_step,
                      (indexed ? workers / walk.period : phase_step) * walk.shift};
    };
    const Dealing repeats{pattern_.count, workers, pattern_.slots(),
                          stepping(workset.source, pattern_.gather.has_value()),
                          stepping(workset.target, pattern_.scatter.has_value())};
    const auto start = [&](const auto& arguments) {
      launch(grid.entry, ceil_div(grid.threads_each * workers, grid.block), grid.block,
             memory_.timeline().stream(), arguments);
    };
    memory_.persist(workset.operands.source[0]);
    const Operands operands = replays() ? workset.operands : at_start_of_list(workset);
    if (grid.unit_bytes > 0) {
      const Index groups = grid.threads_each / grid.lanes;
      const bool plain = tuning.variant == "plain";
      return start(
          RowArguments{operands, pattern_.length, pattern_.target_length(), groups,
                       plain ? grid.vec : 1, plain ? 1 : groups, static_cast<int>(grid.vec),
                       std::countr_zero(static_cast<std::uint64_t>(grid.lanes)),
                       static_cast<int>(pattern_.shape.row_bytes() / grid.unit_bytes), repeats});
    }
    if (replays()) return start(ReplayArguments{Untyped::of(operands), pattern_.length, repeats});
    start(ListArguments{Untyped::of(operands), pattern_.length, static_cast<int>(grid.vec)});
  }

  static Operands at_start_of_list(const Workset& workset) {
    Operands o = workset.operands;
    const Index bytes = o.shape.row_bytes();
    for (int field = 0; field < o.shape.fields; ++field) {
      o.source[field] = static_cast<const char*>(o.source[field]) + workset.source.first * bytes;
      o.target[field] = static_cast<char*>(o.target[field]) + workset.target.first * bytes;
    }
    return o;
  }

  CardMemory& memory_;
  const Job& job_;
  const Pattern& pattern_;
  std::size_t form_;
  std::vector<Workset> worksets_;
};

const CudaLoops kLoops("moves", make_passes<MovePasses>);

}  // namespace

std::vector<std::string_view> variant_names() {
  std::vector<std::string_view> names = {kMemcpy};
  for (const auto& [name, variant] : kVariants) names.push_back(name);
  return names;
}

}  // namespace spatter::cuda
