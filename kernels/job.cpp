#include "kernels/job.hpp"

#include <bit>

#include "patterns/number.hpp"

namespace spatter {
namespace {

std::vector<Index> sizes_of(const Job& job, const Split& widest) {
  const Pattern& pattern = job.pattern;
  if (const FieldKernel* fields = job.kernel->fields) {
    std::vector<Index> sizes(fields->outputs + fields->inputs_for(job.arrays),
                             fields->region(pattern.length).elements);
    return sizes;
  }
  std::vector<Index> sizes(kScatterBases + 1);
  sizes[kSource] = checked_multiply(pattern.length, pattern.slots());
  sizes[kTarget] =
      checked_add(sizes[kSource], checked_multiply(widest.copies(pattern.count) - 1, widest.pitch));
  const auto add_side = [&](const std::optional<Side>& side, Array data, Array list, Array bases) {
    if (!side) return;
    sizes[data] = extent_of(*side, pattern.count);
    sizes[list] = side->indices.size();
    sizes[kInner] = side->inner.size();
    if (const Index period = bases_period(*side, pattern.count); period > 1) sizes[bases] = period;
  };
  add_side(pattern.gather, kSource, kGather, kGatherBases);
  add_side(pattern.scatter, kTarget, kScatter, kScatterBases);
  return sizes;
}

}  // namespace

Index Split::copies(Index count) const {
  return ceil_div(std::min(workers, ceil_div(count, chunk)), sharers);
}

Layout layout_of(const Job& job, const Split& widest) {
  try {
    return {sizes_of(job, widest), job.worksets, job.placement};
  } catch (const std::runtime_error&) {
    throw Skip("needs more than 4 EiB of memory");
  }
}

std::size_t form_of(const Job& job) {
  const Kernel& kernel = *job.kernel;
  const Operation operation = kernel.operation == Operation::kAdd && job.several_writers
                                  ? Operation::kAtomicAdd
                                  : kernel.operation;
  return std::ranges::find_if(kForms,
                              [&](const Form& form) {
                                return form.gathers == kernel.sides.gathers &&
                                       form.scatters == kernel.sides.scatters &&
                                       form.nested == kernel.sides.nested &&
                                       form.operation == operation;
                              }) -
         kForms.begin();
}

std::size_t vec_number(int vec) {
  return std::countr_zero(static_cast<unsigned>(std::max(vec, 1)));
}

// A prime, so that an index that is wrong by a chunk or a page still shows.
Index source_period(const Job& job) { return job.kernel->operation == Operation::kAdd ? 1021 : 0; }

}  // namespace spatter
