#include <fmt/format.h>

#include <numeric>

#include "kernels/moves/operands.hpp"
#include "kernels/openmp/dealing.hpp"
#include "kernels/openmp/host_memory.hpp"
#include "kernels/openmp/moves/loops.hpp"
#include "kernels/openmp/moves/private_copies.hpp"
#include "kernels/openmp/openmp_backend.hpp"

namespace spatter {
namespace {

static_assert(kSpareEntries * sizeof(Index) <= Layout::kGuardBytes);
static_assert(Tuning::kNoHints == kNoPrefetch);

Loops tuned_row_loops(const LoopKey& key) {
  return key.shape.width == 1 ? scalar_loops(key) : row_loops(key);
}

struct Variant {
  std::string_view name;
  Loops (*for_elements)(const LoopKey&);
  Loops (*for_rows)(const LoopKey&);  // null where it has none
  bool streams = false;
  bool counts = false;  // Count has it
};

// Among equals a trial takes the earliest, and a small gain from streaming or prefetching is more
// often real than not. Those that stream stand together, since a change of store costs a pass.
constexpr auto kVariants = std::to_array<Variant>({
    {"stream-prefetch", scalar_loops, tuned_row_loops, true},
    {"stream", scalar_loops, tuned_row_loops, true},
    {"simd-stream", simd_loops, nullptr, true},
    {"prefetch", scalar_loops, tuned_row_loops, false, true},
    {"scalar", scalar_loops, nullptr},
    {"simd", simd_loops, tuned_row_loops},
    {"plain", plain_loops, plain_row_loops, false, true},
});

class MovePasses final : public Passes {
 public:
  MovePasses(const Team& team, const Job& job, const Arrays& arrays)
      : team_(team),
        job_(job),
        pattern_(job.pattern),
        walks_(job.pattern),
        form_(form_of(job, team.size() == 1)),
        by_list_(job.adds == Adds::kOwned || splits_list(job.pattern, team.size())) {
    for (Index workset = 0; workset < job.worksets; ++workset) {
      worksets_.push_back({operands_of(job, arrays, workset), walks_.walk(kSource, arrays, workset),
                           walks_.walk(kTarget, arrays, workset)});
    }
    if (job.adds == Adds::kPrivate) copies_.emplace(job, arrays);
  }

  Choices choices() const override {
    Choices choices{
        {}, {8, 4, 16}, {0, 4096}, {1, 2}, {2, 1, Tuning::kNonTemporal}, {64, 32, 128, 256}};
    for (const Variant& variant : kVariants) {
      if (has(loops({variant.name, 8}))) choices.variants.push_back(variant.name);
    }
    if (!by_list_) {
      choices.vecs = pattern_.length >= 16  ? std::vector<Index>{16, 8, 4}
                     : pattern_.length >= 8 ? std::vector<Index>{8, 4}
                                            : std::vector<Index>{4, 2, 1};
      choices.parts = {1};
      choices.prefetch_levels = {1, 2};
      choices.prefetch_distances = {64, 128, 256};
    }
    // Of several fields, `vec` is the tile.
    if (!moves_single_elements(job_)) {
      choices.vecs = {32, 64, 16, 8};
      choices.blocks = {0};
      if (pattern_.shape.fields > 1) choices.parts = {1};
      if (pattern_.shape.fields == 1) choices.vecs = {8};
    } else if (pattern_.shape.element_bytes + pattern_.shape.index_bytes < 16) {
      choices.vecs = {pattern_.length >= 8 ? 8 : 1};
    }
    if (!job_.kernel->has_source) {
      choices.vecs = {8};
      choices.parts = {1};
    }
    return choices;
  }

  void require(const Tuning& tuning) override {
    if (tuning.parts > 1 && (tuning.variant == "plain" || tuning.block > 0))
      throw Skip("only a tuned loop over one whole chunk has several streams");
    if (tuning.block > 0 && job_.adds == Adds::kOwned)
      throw Skip("with --adds=owned a thread has one chunk, so there is no block");
    const Loops found = loops(tuning);
    if (has(found)) return;
    throw Skip(fmt::format("the variant '{}' does not apply to this {}", tuning.variant,
                           found.exists() ? "replayed pattern" : "kernel"));
  }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    const Loops loop = loops(tuning);
    const Index chunk = chunk_of(tuning);
    const Index pitch = pattern_.scatter ? 0 : split(tuning).pitch;
    return team_.run([&](int thread) {
      Share share{.first = thread * chunk,
                  .chunk = chunk,
                  .step = team_.size() * chunk,
                  .end = by_list_ ? pattern_.target_length() : pattern_.count,
                  .tile = std::max<Index>(tuning.vec, 1),
                  .parts = tuning.parts,
                  .level = tuning.prefetches() ? tuning.prefetch_level : kNoPrefetch,
                  .distance = tuning.prefetches() ? tuning.prefetch_distance : 0};
      if (job_.adds == Adds::kOwned) {
        share.first = job_.shares[thread];
        share.end = job_.shares[thread + 1];
        share.chunk = share.step = pattern_.length;
      }
      if (share.first >= share.end && !copies_) return;
      for (Index pass = 0, next = workset; pass < passes;
           ++pass, next = next + 1 == job_.worksets ? 0 : next + 1) {
        const auto& [shared, source, target] = worksets_[next];
        const Operands& operands = copies_ ? copies_->of(next, thread) : shared;
        if (by_list_) {
          each_repeat(loop, operands, share);
        } else {
          along_repeats(loop, operands, {pattern_.length, source, target, thread * pitch}, share);
        }
        if (copies_) copies_->reduce(next, thread, shared);
      }
    });
  }

  Split split(const Tuning& tuning) const override {
    return by_list_ ? Split() : split_of_repeats(pattern_, team_.size(), tuning);
  }

 private:
  struct Workset {
    Operands operands;
    Walk source;
    Walk target;
  };

  Loops loops(const Tuning& tuning) const {
    const auto* variant = std::ranges::find(kVariants, tuning.variant, &Variant::name);
    if (variant == kVariants.end()) return {};
    auto find = moves_single_elements(job_) ? variant->for_elements : variant->for_rows;
    if (kForms[form_].counts) find = variant->counts ? count_loops : nullptr;
    // The lanes of one scatter instruction would lose each other's adds.
    const bool adds_meet = kForms[form_].operation == Operation::kAdd && job_.several_writers;
    if (find == nullptr || (find == simd_loops && adds_meet)) return {};
    return find(
        {form_, batch_number(tuning.vec), pattern_.shape, tuning.prefetches(), variant->streams});
  }
  bool has(const Loops& found) const {
    return found.exists() && (pattern_.count == 1 || found.replays);
  }

  // Rows of a dense target, or repeats, in a chunk. With no `block` each thread has one chunk.
  Index chunk_of(const Tuning& tuning) const {
    if (!by_list_) return split(tuning).chunk;
    const Index vec = std::max<Index>(tuning.vec, 1);
    const Index line = ceil_div(64, pattern_.shape.row_bytes());
    return tuning.block > 0
               ? tuning.block * vec
               : round_up(ceil_div(pattern_.target_length(), team_.size()), std::lcm(vec, line));
  }

  void each_repeat(const Loops& loop, const Operands& operands, const Share& share) const {
    for (Index repeat = 0; repeat < pattern_.count; ++repeat) {
      along_list(
          loop, operands,
          {pattern_.length, walks_.start_of(kSource, repeat), walks_.start_of(kTarget, repeat)},
          share);
    }
  }

  const Team& team_;
  const Job& job_;
  const Pattern& pattern_;
  Walks walks_;
  std::size_t form_;
  bool by_list_;
  std::vector<Workset> worksets_;
  std::optional<PrivateCopies> copies_;
};

const OpenmpLoops kLoops("moves", make_passes<MovePasses>);

}  // namespace

std::vector<std::string_view> openmp_variants() {
  std::vector<std::string_view> names;
  names.reserve(kVariants.size());
  for (const Variant& variant : kVariants) names.push_back(variant.name);
  return names;
}

}  // namespace spatter
