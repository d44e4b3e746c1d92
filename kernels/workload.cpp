#include "kernels/workload.hpp"

#include "text/input_error.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

Layout unchecked_layout(const Backend& backend, const Job& job) {
  const char* const too_large = "needs more than 4 EiB of memory";
  try {
    return {job.kernel->family().operands(job, backend.widest_split(job)), job.worksets,
            job.placements};
  } catch (const std::overflow_error&) {
    throw NoRoom(too_large);
  } catch (const InputError&) {
    throw NoRoom(too_large);
  }
}

}  // namespace

Layout layout_on(Backend& backend, const Job& job) {
  Layout layout = unchecked_layout(backend, job);
  backend.require(job, layout);
  return layout;
}

// `extent(workset, operand, field)` is what to fill of each target.
template <class Extent>
void Workload::poison_targets(const Extent& extent) {
  for (Index workset = 0; workset < job_.worksets; ++workset) {
    for (std::size_t operand = 0; operand < layout_.operands().size(); ++operand) {
      const ArraySpec& spec = layout_.operands()[operand];
      for (int field = 0; spec.use == ArraySpec::kWritten && field < spec.fields; ++field)
        memory_->fill(extent(workset, operand, field), {poison_bits(spec.element_bytes)});
    }
  }
}

Workload::Workload(Backend& backend, Job job)
    : job_(std::move(job)),
      layout_(unchecked_layout(backend, job_)),
      memory_(backend.allocate(job_, layout_)) {
  const Family& family = job_.kernel->family();
  family.fill_sources(job_, arrays(0));
  poison_targets([&](auto... array) { return arrays(0).slot(array...); });
  for (std::size_t placement = 0; placement < job_.placements.size(); ++placement) {
    family.upload_indices(job_, arrays(placement));
    passes_.push_back(backend.bind(job_, arrays(placement)));
  }
}

void Workload::poison(std::size_t placement) {
  poison_targets([&](auto... array) { return with_guards(arrays(placement).at(array...)); });
}

void Workload::check(std::size_t placement, const Tuning& tuning, Index passes,
                     std::span<const int> cpus) {
  const Split split = passes_[placement]->split(tuning);
  for (Index workset = 0; workset < std::min(job_.worksets, passes); ++workset) {
    job_.kernel->family().check(job_, arrays(placement),
                                {workset, ceil_div(passes - workset, job_.worksets), split, cpus});
  }
}

}  // namespace spatter
