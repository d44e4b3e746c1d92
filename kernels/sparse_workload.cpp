#include "kernels/sparse_workload.hpp"

namespace spatter {

SparseWorkload::SparseWorkload(Job job, Layout layout)
    : job_(std::move(job)), layout_(std::move(layout)) {
  const Pattern& pattern = job_.pattern;
  if (pattern.gather) bases_[kSource] = bases_of(*pattern.gather, pattern.count);
  if (pattern.scatter) bases_[kTarget] = bases_of(*pattern.scatter, pattern.count);
}

void SparseWorkload::load() {
  for (Index workset = 0; workset < job_.worksets; ++workset) {
    fill(workset, kSource, {0, layout_.elements(kSource), 1, 1, source_period(job_)});
    const auto load_side = [&](const std::optional<Side>& side, Array data, Array list,
                               Array table) {
      if (!side) return;
      upload(workset, list, side->indices.values());
      if (!side->inner.empty()) upload(workset, kInner, side->inner.values());
      if (layout_.elements(table) > 0) upload(workset, table, bases_[data].table);
    };
    load_side(job_.pattern.gather, kSource, kGather, kGatherBases);
    load_side(job_.pattern.scatter, kTarget, kScatter, kScatterBases);
  }
}

void SparseWorkload::poison() {
  for (Index workset = 0; workset < job_.worksets; ++workset) {
    fill(workset, kTarget, {-Layout::kGuard, layout_.elements(kTarget) + Layout::kGuard, kPoison});
  }
}

Index SparseWorkload::start_of(Array array, Index repeat) const {
  return is_dense(array) ? repeat % job_.pattern.wrap * job_.pattern.length
                         : bases_[array].at(repeat);
}

Walk SparseWorkload::walk(Array array, const Index* table) const {
  if (is_dense(array)) return {nullptr, job_.pattern.slots(), 0, job_.pattern.length};
  const Bases& own = bases_[array];
  const Index period = std::ssize(own.table);
  return {table, period, period == 1 ? own.table[0] : 0, own.shift};
}

Operands SparseWorkload::operands_in(void* block, Index workset) const {
  const auto list = [&](Array array) { return layout_.locate<const Index>(block, workset, array); };
  return {layout_.locate<double>(block, workset, kTarget),
          layout_.locate<const double>(block, workset, kSource), list(kGather), list(kScatter),
          list(kInner)};
}

Walk SparseWorkload::walk_in(void* block, Index workset, Array array) const {
  return walk(array, layout_.locate<const Index>(block, workset,
                                                 array == kSource ? kGatherBases : kScatterBases));
}

}  // namespace spatter
