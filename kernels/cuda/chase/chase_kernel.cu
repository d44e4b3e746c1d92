// p = next[p], as kernels/chase/chase.hpp says.
#include <cstdint>

#include "kernels/cuda/chase/device_code.hpp"

namespace spatter::cuda {

__global__ void chase(const std::int64_t* next, const std::int64_t* starts, std::int64_t* ends,
                      std::int64_t chains, std::int64_t steps) {
  const std::int64_t chain = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (chain >= chains) return;
  std::int64_t p = ends[chain] < 0 ? starts[chain] : ends[chain];
#pragma unroll 4
  for (std::int64_t step = 0; step < steps; ++step) p = next[p];
  ends[chain] = p;
}

const void* chase_kernel() { return reinterpret_cast<const void*>(chase); }

}  // namespace spatter::cuda
