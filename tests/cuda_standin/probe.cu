#include "tests/cuda_standin/probe.hpp"

namespace {

__global__ void number(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }

}  // namespace

void launch_numbering(int* values, unsigned blocks, unsigned threads, cudaStream_t stream) {
  number<<<blocks, threads, 0, stream>>>(values);
}
