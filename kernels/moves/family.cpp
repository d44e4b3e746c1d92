#include <fmt/format.h>

#include "kernels/moves/operands.hpp"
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
    {"GatherSum", kGathers, Effect::kSums},
    {"GSAtomic", kBoth, Effect::kExchanges},
    {"ScatterMultiAtomic", {.scatters = true, .nested = true}, Effect::kExchanges},
});

// The paper counts both sides of a move; Spatter 2 counts the indexed ones, or one.
Index rows_counted(const Job& job) {
  const Pattern& pattern = job.pattern;
  if (job.kernel->effect == Effect::kSums)
    return pattern.elements() + pattern.target_length() * pattern.count;
  const bool two_sided = pattern.gather && pattern.scatter;
  return pattern.elements() * (job.counts_as_deck && !two_sided ? 1 : 2);
}

void require_indices_fit(const IndexList& list, int index_bytes) {
  if (index_bytes == 8 || (list.lowest() >= INT32_MIN && list.highest() <= INT32_MAX)) return;
  throw Skip(fmt::format("the index {} does not fit in 32 bits",
                         list.lowest() < INT32_MIN ? list.lowest() : list.highest()));
}

void upload_list(const Job& job, const Arrays& arrays, MoveOperand operand,
                 std::span<const Index> values) {
  if (arrays.spec(operand).elements == 0) return;
  std::vector<std::int32_t> narrow;
  if (arrays.spec(operand).element_bytes == 4) narrow.assign(values.begin(), values.end());
  for (Index workset = 0; workset < job.worksets; ++workset) {
    arrays.memory().upload(
        arrays.at(workset, operand),
        narrow.empty() ? static_cast<const void*>(values.data()) : narrow.data());
  }
}

class MoveFamily final : public Family {
 public:
  MoveFamily() : Family("moves", rows_of(kKernels), true) {}

  std::vector<ArraySpec> operands(const Job& job, const Split& widest) const override {
    const Pattern& pattern = job.pattern;
    const Shape& shape = pattern.shape;
    std::vector<ArraySpec> specs(kMoveOperands);
    Index source_rows = checked_multiply(pattern.length, pattern.slots());
    Index target_rows =
        checked_add(checked_multiply(pattern.target_length(), pattern.slots()),
                    checked_multiply(widest.copies(pattern.count) - 1, widest.pitch));
    const auto add_side = [&](const Side& side, MoveOperand list, MoveOperand bases) {
      require_indices_fit(side.indices, shape.index_bytes);
      require_indices_fit(side.inner, shape.index_bytes);
      specs[list] = {side.indices.size(), shape.index_bytes, ArraySpec::kIndices};
      specs[kInner] = {side.inner.size(), shape.index_bytes, ArraySpec::kIndices};
      if (const Index period = bases_period(side, pattern.count); period > 1)
        specs[bases] = {period, sizeof(Index), ArraySpec::kIndices};
      return extent_of(side, pattern.count);
    };
    if (pattern.gather) source_rows = add_side(*pattern.gather, kGather, kGatherBases);
    if (pattern.scatter) target_rows = add_side(*pattern.scatter, kScatter, kScatterBases);
    if (pattern.has_one_list) specs[kScatter] = {};
    specs[kSource] = {checked_multiply(source_rows, shape.width), shape.element_bytes,
                      ArraySpec::kRead, shape.fields};
    specs[kTarget] = {checked_multiply(target_rows, shape.width), shape.element_bytes,
                      ArraySpec::kWritten, shape.fields};
    if (job.has_private_copies) {
      const Index each = round_up(specs[kTarget].elements, 4096 / shape.element_bytes);
      specs[kPrivateCopies] = {checked_multiply(each, job.hardware.workers), shape.element_bytes,
                               ArraySpec::kRead, shape.fields};
    }
    checked_multiply(rows_counted(job), shape.row_bytes() * shape.fields);
    return specs;
  }

  void survey(Job& job) const override {
    constexpr Index kMostExactTerms = (Index{1} << 24) / CheckedPasses::kMost;
    const Pattern& pattern = job.pattern;
    job.several_writers = has_several_writers(pattern);
    job.most_terms = pattern.shape.bag;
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
    const Pattern& pattern = job.pattern;
    const Shape& shape = pattern.shape;
    LineBytes lines = line_bytes(pattern, line);
    const auto is_reused = [&](const std::optional<Side>& side, Index bytes) {
      return side && bytes < 2 * cache_bytes &&
             returns_to_lines(*side, pattern.count, shape.row_bytes(), line);
    };
    if (job.has_private_copies) lines.target *= 1 + job.hardware.workers;
    return {rows_counted(job) * shape.row_bytes() * shape.fields, pattern.elements(),
            index_bytes(pattern), lines,
            is_reused(pattern.gather, lines.source) || is_reused(pattern.scatter, lines.target)};
  }

  void fill_sources(const Job& job, const Arrays& arrays) const override {
    for (Index workset = 0; workset < job.worksets; ++workset) {
      for (int field = 0; field < job.pattern.shape.fields; ++field) {
        arrays.memory().fill(arrays.slot(workset, kSource, field), source_values(job, field));
        if (job.has_private_copies)
          arrays.memory().fill(arrays.slot(workset, kPrivateCopies, field), {});
      }
    }
  }

  void upload_indices(const Job& job, const Arrays& arrays) const override {
    const auto upload_side = [&](const Side& side, MoveOperand list, MoveOperand bases) {
      upload_list(job, arrays, list, side.indices.values());
      upload_list(job, arrays, kInner, side.inner.values());
      upload_list(job, arrays, bases, bases_of(side, job.pattern.count).table);
    };
    if (job.pattern.gather) upload_side(*job.pattern.gather, kGather, kGatherBases);
    if (job.pattern.scatter) upload_side(*job.pattern.scatter, kScatter, kScatterBases);
  }

  void check(const Job& job, const Arrays& arrays, const CheckedPasses& done) const override {
    check_moves(job, arrays, done);
  }
};

const MoveFamily kFamily;

}  // namespace
}  // namespace spatter
