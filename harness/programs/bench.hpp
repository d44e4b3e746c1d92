#pragma once

#include "kernels/backends.hpp"

namespace spatter {

/// The whole of spatter_bench, on these backends. Returns the exit code.
int run_spatter_bench(int argc, char** argv, const std::vector<BackendKind>& backends);

}  // namespace spatter
