#pragma once

#include <cuda_runtime_api.h>

/// Each thread writes its number within its block.
void launch_numbering(int* values, unsigned blocks, unsigned threads,
                      cudaStream_t stream = nullptr);
