// What the tests have nvcc compile, optimised and with -G.

#include <cuda_pipeline.h>

#include "examples/profiler/bicg.cu"
#include "examples/profiler/gemm.cu"
#include "examples/profiler/histogram.cu"
#include "examples/profiler/lstm.cu"
#include "examples/profiler/spmv.cu"
#include "tests/profiler/mixture.hpp"

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void copy(int n, const float* in, float* o) {
  if (const int i = thread_number(); i < n) o[i] = in[i];
}

__global__ void gather(int n, const int* idx, const float* t, float* o) {
  if (const int i = thread_number(); i < n) o[i] = t[idx[i]];
}

__global__ void broadcast(int n, const float* s, float* o) {
  if (const int i = thread_number(); i < n) o[i] = s[0];
}

__global__ void stencil3(int n, const float* in, float* o) {
  if (const int i = thread_number(); i > 0 && i < n - 1) o[i] = in[i - 1] + in[i] + in[i + 1];
}

__global__ void stencil5(int n, const float* in, float* o) {
  const int x = thread_number();
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  o[i] = in[i - n] + in[i - 1] + in[i] + in[i + 1] + in[i + n];
}

__global__ void shuffle_sum(int n, const int* in, int* total) {
  extern __shared__ int warp_sums[];
  int sum = 0;
  for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x) sum += in[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = threadIdx.x < blockDim.x / 32 ? warp_sums[threadIdx.x] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  if (threadIdx.x == 7) atomicAdd(total, sum);
}

__global__ void reverse_async(const int* in, int* out) {
  __shared__ int staged[64];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

__global__ void mix_all(Mixture start, std::uint64_t* values) {
  values[thread_number()] = mix(start, values[thread_number()]);
}

__global__ void library_functions(const double* x, double* out) {
  const double value = x[thread_number()];
  out[thread_number()] =
      sin(value * 1e9) + log(value + 2) + pow(value + 2, 1.5) + cosf(value) + erff(value);
}

struct View {
  const float* data;
  std::size_t stride;
};

__constant__ int shift;

extern "C" __global__ void strided(View view, std::size_t n, float* o) {
  if (const std::size_t i = thread_number(); i < n) o[i] = view.data[i * view.stride + shift];
}

// Two pairs of kernels with the addresses of those in Nsight Compute's sample reports.
__global__ void add_to_points(int n, const double3* in, double3* o) {
  if (const int i = thread_number(); i < n) o[i] = {in[i].x + 1, in[i].y + 1, in[i].z + 1};
}

__global__ void add_to_reals(int n, const double* in, double* o) {
  if (const int i = thread_number(); i < n) o[i] = in[i] + 1;
}

template <int kRow>
__global__ void flip(int n, const float* in, float* o) {
  __shared__ float tile[32][kRow];
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8)
    tile[y][x] = in[(32 * blockIdx.y + y) * n + 32 * blockIdx.x + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    o[(32 * blockIdx.x + y) * n + 32 * blockIdx.y + x] = tile[x][y];
}
template __global__ void flip<32>(int, const float*, float*);
template __global__ void flip<33>(int, const float*, float*);

__global__ void every_other(int n, const float* in, float* o) {
  if (const int i = thread_number(); i < n) o[i] = in[2 * i];
}
