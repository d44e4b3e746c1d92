#pragma once

#include <string_view>

#include "kernels/backend.hpp"

namespace spatter {

std::vector<std::string_view> openmp_variants();

/// The layout of any job, with a dense target for each of `threads` where they split the repeats.
Layout openmp_layout(const Job& job, int threads);

std::unique_ptr<Workload> prepare_sparse(const Job& job, Resources& resources, int threads);
std::unique_ptr<Workload> prepare_fields(const Job& job, Resources& resources, int threads);

}  // namespace spatter
