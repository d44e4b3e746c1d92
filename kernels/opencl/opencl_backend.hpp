#pragma once

#include "kernels/backends.hpp"

namespace spatter {

BackendKind opencl_backend();

}  // namespace spatter
