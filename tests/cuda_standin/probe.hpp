#pragma once

#include <cuda_runtime_api.h>

/// Each thread writes its number within its block.
void launch_numbering(int* values, unsigned blocks, unsigned threads,
                      cudaStream_t stream = nullptr);

/// It takes a pointer to 64 ints, and needs more than 96 registers.
const void* hoarding_kernel();

/// Once the flag is set, 32 threads each add source[0] + source[3] to the sum.
void launch_awaiting(const int* flag, const float* source, float* sum);
