#pragma once

#include "kernels/backends.hpp"

namespace spatter {

BackendKind cuda_backend();

}  // namespace spatter
