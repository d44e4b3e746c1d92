#include <fmt/format.h>

#include "kernels/moves/operands.hpp"
#include "patterns/reorder/owners.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Sides kGathers{.gathers = true};
constexpr Sides kScatters{.scatters = true};
constexpr Sides kBoth{.gathers = true, .scatters = true};

constexpr auto kKernels = std::to_array<Kernel>({
    {"Copy"},
    {"Gather", kGathers},
    {"Scatter", kScatters},
    {"GS", kBoth, Effect::kAssigns, "sg"},
    {"ScatterAdd", kScatters, Effect::kAdds},
    {"ScatterAtomic", kScatters, Effect::kExchanges},
    {"GatherMulti", {.gathers = true, .nested = true}, Effect::kAssigns, "multigather"},
    {"ScatterMulti", {.scatters = true, .nested = true}, Effect::kAssigns, "multiscatter"},
    {"GSAdd", kBoth, Effect::kAdds},
    {"GSAtomic", kBoth, Effect::kExchanges},
    {"ScatterMultiAtomic", {.scatters = true, .nested = true}, Effect::kExchanges},
    {.name = "Count", .sides = kScatters, .effect = Effect::kAdds, .has_source = false},
});

// The paper counts both sides of a move; Spatter 2 counts the indexed ones, or one.
Index rows_counted(const Job& job) {
  const Pattern& pattern = job.pattern;
  const bool two_sided = pattern.gather && pattern.scatter;
  return pattern.elements() *
         ((job.counts_as_deck && !two_sided) || !job.kernel->has_source ? 1 : 2);
}

void deal_to_owners(Job& job) {
  if (job.pattern.elements() > kMostIndices && !can_renumber(job.pattern)) {
    throw Skip(fmt::format(
        "to be dealt out, its repeats become one list, which is past the limit of {} indices",
        kMostIndices));
  }
  Owned owned = dealt_by_target(job.pattern, job.hardware.workers, job.hardware.line_bytes);
  job.pattern = std::move(owned.pattern);
  job.shares = std::move(owned.shares);
}

class MoveFamily final : public Family {
 public:
  MoveFamily() : Family("moves", rows_of(kKernels), true) {}

  std::vector<ArraySpec> operands(const Job& job, const Split& widest) const override {
    return move_operands(job, widest);
  }

  void survey(Job& job) const override {
    constexpr Index kMostExactTerms = (Index{1} << 24) / CheckedPasses::kMost;
    if (job.adds == Adds::kOwned) deal_to_owners(job);
    const Pattern& pattern = job.pattern;
    job.several_writers = has_several_writers(pattern);
    if (job.kernel->effect != Effect::kAdds || !job.several_writers) return;
    job.most_terms = pattern.elements();
    if (pattern.shape.element_bytes == 8) return;
    job.most_terms = most_accesses_to_a_row(*pattern.scatter, pattern.count);
    if (job.most_terms > kMostExactTerms) {
      throw Skip(fmt::format("a float cannot hold the exact sum of {} adds to one cell; use f64",
                             job.most_terms));
    }
  }

  Traffic traffic(const Job& job, Index line, Index cache_bytes) const override {
    const Shape& shape = job.pattern.shape;
    return move_traffic(job, rows_counted(job) * shape.width * shape.fields, line, cache_bytes);
  }

  void fill_sources(const Job& job, const Arrays& arrays) const override {
    for (Index workset = 0; workset < job.worksets; ++workset) {
      for (int field = 0; field < job.pattern.shape.fields; ++field) {
        if (job.kernel->has_source)
          arrays.memory().fill(arrays.slot(workset, kSource, field), source_values(job, field));
        if (job.adds == Adds::kPrivate)
          arrays.memory().fill(arrays.slot(workset, kPrivateCopies, field), {});
      }
    }
  }

  void upload_indices(const Job& job, const Arrays& arrays) const override {
    upload_sides(job, arrays);
  }

  void check(const Job& job, const Arrays& arrays, const CheckedPasses& done) const override {
    check_moves(job, arrays, done);
  }
};

const MoveFamily kFamily;

}  // namespace
}  // namespace spatter
