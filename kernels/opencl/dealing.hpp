#pragma once

#include "kernels/accelerator.hpp"
#include "kernels/opencl/programs.hpp"
#include "text/number.hpp"

// How work items divide a pattern; docs/architecture.md has a drawing.
namespace spatter::opencl {

inline Index groups_on(const cl::Device& device) {
  return 8 * Index{device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()};
}

/// A CPU runs the items of a group one after another, so they can share a dense target.
inline Split contiguous_split(const Pattern& pattern, Index groups, Index group) {
  const Index chunk = ceil_div(pattern.count, groups * group);
  return {ceil_div(pattern.count, chunk), chunk, group,
          round_up(checked_multiply(pattern.target_length(), pattern.slots()),
                   ceil_div(4096, pattern.shape.row_bytes()))};
}

inline Split coalesced_split(const cl::Device& device, const Pattern& pattern) {
  return interleaved_split(pattern, (is_host_cpu(device) ? 32 : 256) * groups_on(device));
}

/// With few repeats of a long list, the list is split instead, one launch for each repeat.
inline bool splits_list(const cl::Device& device, const Pattern& pattern) {
  return pattern.count == 1 ||
         (is_host_cpu(device) && pattern.count < 4 * groups_on(device) && pattern.length >= 4096);
}

inline Split widest_split(const cl::Device& device, const Pattern& pattern) {
  if (splits_list(device, pattern)) return {};
  const Split coalesced = coalesced_split(device, pattern);
  // Whatever the group's size, a contiguous split has at most one copy for each group.
  const Split contiguous{.workers = groups_on(device),
                         .pitch = contiguous_split(pattern, 1, 1).pitch};
  const auto size = [&](const Split& split) {
    return static_cast<double>(split.copies(pattern.count) - 1) * static_cast<double>(split.pitch);
  };
  return is_host_cpu(device) && size(contiguous) > size(coalesced) ? contiguous : coalesced;
}

}  // namespace spatter::opencl
