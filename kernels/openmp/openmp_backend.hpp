#pragma once

#include "kernels/backends.hpp"

namespace spatter {

BackendKind openmp_backend();

std::vector<std::string_view> openmp_variants();

/// The SIMD targets that this binary has and this CPU runs, the best first.
std::vector<std::string> simd_targets();

/// Makes workloads prepared from now on use one of simd_targets(); empty restores the best.
void use_simd_target(std::string_view name);

}  // namespace spatter
