#pragma once

// The kernels and variables that nvcc's generated code registers as a program starts.

#include "profiler/runtime/runtime.hpp"

namespace spatter::runtime {

struct Kernel {
  ptx::Program program;
  int registers = 0;
  std::size_t most_dynamic_shared_bytes = 0;
};

/// By the address of the host's stub. It is decoded on first use.
Kernel& kernel_of(const void* stub);

/// The buffer, on the current device, of the variable whose shadow on the host is `symbol`.
ptx::Buffer& variable_of(const void* symbol);

}  // namespace spatter::runtime
