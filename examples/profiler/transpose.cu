// A whole program: it transposes a matrix through a tile in shared memory, and checks the result.
//
//   nvcc -cudart shared -lineinfo -g transpose.cu -o transpose      (-DPAD=1 pads the tile's rows)
//   spatter_profile run -- ./transpose

#include <cstdio>
#include <numeric>
#include <vector>

#ifndef PAD
#define PAD 0
#endif

__global__ void transpose(int n, const float* in, float* out) {
  __shared__ float tile[32][32 + PAD];
  const int x = threadIdx.x;
  const int left = 32 * blockIdx.x;
  const int top = 32 * blockIdx.y;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[(left + y) * n + top + x] = tile[x][y];
}

int main() {
  const int n = 256;
  std::vector<float> matrix(n * n);
  std::iota(matrix.begin(), matrix.end(), 0.0F);
  const std::size_t bytes = sizeof(float) * matrix.size();
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  transpose<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(n, in, out);
  cudaMemcpy(matrix.data(), out, bytes, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < n * n; ++i) wrong += matrix[i] != i % n * n + i / n;
  std::printf("%d wrong elements\n", wrong);
  return wrong != 0;
}
