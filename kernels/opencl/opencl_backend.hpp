#pragma once

#include "kernels/backends.hpp"

namespace spatter {

inline constexpr Capabilities kOpenclCapabilities{.choose_device = true, .group_work = true};

BackendKind opencl_backend();

}  // namespace spatter
