#include "tests/cuda_standin/probe.hpp"

namespace {

__global__ void number(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }

// It keeps 96 values alive at once.
__global__ void hoard(volatile int* values) {
  int kept[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) kept[i] = values[i % 64];
#pragma unroll
  for (int i = 0; i < 96; ++i) values[i % 64] = kept[95 - i];
}

__global__ void await(const volatile int* flag, const float4* source, float* sums) {
  while (*flag == 0) {
  }
  float4 v;
  asm("ld.global.nc.L1::no_allocate.v4.f32 {%0, %1, %2, %3}, [%4];"
      : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
      : "l"(source));
  atomicAdd(sums, v.x + v.w);
}

}  // namespace

const void* hoarding_kernel() { return reinterpret_cast<const void*>(hoard); }

void launch_awaiting(const int* flag, const float* source, float* sum) {
  await<<<1, 32>>>(flag, reinterpret_cast<const float4*>(source), sum);
}

void launch_numbering(int* values, unsigned blocks, unsigned threads, cudaStream_t stream) {
  number<<<blocks, threads, 0, stream>>>(values);
}
