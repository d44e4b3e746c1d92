#pragma once

#include "kernels/backend.hpp"
#include "kernels/opencl/programs.hpp"

namespace spatter::opencl {

inline const std::vector<std::string_view> kVariants = {"plain", "coalesced", "stream"};

Layout layout_on(const cl::Device& device, const Job& job);
std::unique_ptr<Workload> prepare_on(Programs& programs, const Device& device, const Job& job,
                                     PagePool& pool);

}  // namespace spatter::opencl
