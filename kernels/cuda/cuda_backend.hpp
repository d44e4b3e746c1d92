#pragma once

#include "kernels/backends.hpp"

namespace spatter {

inline constexpr Capabilities kCudaCapabilities{
    .choose_device = true, .group_work = true, .persist_l2 = true};

BackendKind cuda_backend();

}  // namespace spatter
