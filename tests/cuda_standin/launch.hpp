#pragma once

#include "tests/cuda_standin/runtime.hpp"

namespace spatter::standin {

/// Whether the environment asks for `fault` in this kernel.
bool is_at_fault(Injected fault, const ptx::Program& program);

/// Interprets a launch that was accepted. Its failure becomes the runtime's lasting error.
void execute(const ptx::Program& program, const ptx::Launch& launch, int device,
             std::size_t window_bytes);

}  // namespace spatter::standin
