// Programs whose profiles could mislead a gate. The argument chooses one.

#include <cuda_fp16.h>

#include <string>

constexpr int kThreads = 256;

__global__ void add_to_bins(float* bins, int step) {
  __shared__ float own[kThreads];
  own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&own[threadIdx.x / 4], 1);
  __syncthreads();
  atomicAdd(&bins[step * threadIdx.x], own[threadIdx.x]);  // the global add
}

// ptxas unrolls the inner loop, and merges the loads of four trips.
__global__ void tiles(float* out, int count) {
  __shared__ float a[kThreads * 8];
  __shared__ float b[8 * 8];
  float sums[8][8] = {};
  for (int tile = 0; tile < count; ++tile) {
    a[threadIdx.x] = b[threadIdx.x % 64] = out[tile];
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 8; ++i) {
        for (int j = 0; j < 8; ++j)
          sums[i][j] += a[(threadIdx.x / 8 * 8 + i) * 8 + k] * b[8 * k + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 64; ++i) out[i * kThreads + threadIdx.x] = sums[i / 8][i % 8];
}

__global__ void halves(float* out) {
  __shared__ __half rows[64 * 32];
  rows[threadIdx.x] = out[0];
  __syncthreads();
  const __half* row = rows + 64 * (threadIdx.x % 32);
  out[threadIdx.x] = __half2float(row[0]) * __half2float(row[1]);
}

__global__ void either(float* out) {
  __shared__ float a[kThreads];
  __shared__ float b[kThreads];
  a[threadIdx.x] = out[0];
  b[threadIdx.x] = out[1];
  __syncthreads();
  out[threadIdx.x] = threadIdx.x % 16 == 15 ? b[threadIdx.x] : a[threadIdx.x + 1];
}

struct Point {
  double x, y, z;
};

__global__ void layouts(const Point* points, const long long* ids, const float* u, float* out) {
  const Point& p = points[threadIdx.x];
  const float sum = p.x + p.y + p.z;  // the structures
  const long long id = ids[threadIdx.x] + 9 * threadIdx.x;
  out[threadIdx.x] = sum + u[id] * out[id];  // the two arrays
}

__global__ void strided(float* out) {
  out[8 * (blockIdx.x * blockDim.x + threadIdx.x)] = 0;  // the stride
}

template <class Element>
Element* allocate(std::size_t count) {
  Element* start = nullptr;
  cudaMalloc(&start, count * sizeof(Element));
  cudaMemset(start, 0, count * sizeof(Element));
  return start;
}

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  float* const out = allocate<float>(1 << 16);
  if (mode == "spread" || mode == "hot") add_to_bins<<<1, kThreads>>>(out, mode == "spread");
  if (mode == "tiles") tiles<<<1, kThreads>>>(out, 2);
  if (mode == "halves") halves<<<1, kThreads>>>(out);
  if (mode == "either") either<<<1, kThreads>>>(out);
  if (mode == "layouts") {
    layouts<<<1, kThreads>>>(allocate<Point>(kThreads), allocate<long long>(kThreads),
                             allocate<float>(1 << 16), out);
  }
  if (mode == "sizes") {
    for (const int blocks : {1, 8, 8, 8, 16}) strided<<<blocks, kThreads>>>(out);
  }
  if (mode == "refused") {
    for (const int threads : {kThreads, 2048, 2048}) strided<<<1, threads>>>(out);
  }
  if (mode == "large") {
    void* device = nullptr;
    void* managed = nullptr;
    if (cudaMalloc(&device, 1000 << 20) || cudaMallocManaged(&managed, 1000 << 20)) return 1;
    strided<<<1, kThreads>>>(static_cast<float*>(device));
  }
  return cudaDeviceSynchronize();
}
