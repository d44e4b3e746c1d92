// A program for `spatter_profile run`. Its argument chooses what it does, and it checks its
// results.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#ifndef STEP
#define STEP 1
#endif

#define CHECK(condition) \
  if (!(condition)) std::exit(std::fprintf(stderr, "line %d fails\n", __LINE__))

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

constexpr int kCount = 256;

__constant__ int factor;
__device__ int total = 5;
__managed__ int greeting;

__global__ void gather(const int* indices, const float* table, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int index = indices[STEP * i];  // the load of indices
  out[i] = table[index];
}

__global__ void scale(int* cells, std::size_t pitch) {
  int& cell =
      reinterpret_cast<int*>(reinterpret_cast<char*>(cells) + blockIdx.x * pitch)[threadIdx.x];
  cell *= factor;
  atomicAdd(&total, cell);
}

__global__ void greet(const volatile int* flag) {
  while (*flag == 0) {
  }
  printf("%s %3d|%-5.1f|%lld%%%c\n", "thread", ++greeting, 0.25, 1LL << 40, '!');
}

__global__ void dawdle() {
  for (const long long start = clock64(); clock64() - start < 1000;) {  // the clock
  }
}

void run_gather(int launches) {
  std::vector<int> indices(STEP * kCount);
  for (int i = 0; i < kCount; ++i) indices[STEP * i] = i * i % 1000;
  std::vector<float> values(1000);
  for (int i = 0; i < 1000; ++i) values[i] = 0.5F * i;
  int* list = nullptr;
  float* table = nullptr;
  float* out = nullptr;
  cudaMalloc(&list, 4 * indices.size());
  cudaMalloc(&table, 4 * values.size());  // the table
  cudaMallocManaged(&out, 4 * kCount);
  cudaMemcpy(list, indices.data(), 4 * indices.size(), cudaMemcpyHostToDevice);
  cudaMemcpy(table, values.data(), 4 * values.size(), cudaMemcpyHostToDevice);
  for (int i = 0; i < launches; ++i) gather<<<kCount / 64, 64>>>(list, table, out);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  for (int i = 0; i < kCount; ++i) CHECK(out[i] == 0.5F * (i * i % 1000));
  for (void* pointer : std::vector<void*>{list, table, out})
    CHECK(cudaFree(pointer) == cudaSuccess);
}

void run_scale() {
  int rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
  int* cells = nullptr;
  std::size_t pitch = 0;
  cudaStream_t stream = nullptr;
  int number = 10;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocPitch(&cells, &pitch, sizeof rows[0], 2);
  cudaMemcpyToSymbol(factor, &number, sizeof number);
  cudaMemcpy2DAsync(cells, pitch, rows, 12, 12, 2, cudaMemcpyHostToDevice, stream);
  cudaMemset2DAsync(cells + 2, pitch, 0, 4, 2, stream);
  scale<<<2, 3, 0, stream>>>(cells, pitch);
  cudaLaunchHostFunc(
      stream, [](void* called) { *static_cast<int*>(called) = -1; }, &number);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
  cudaMemcpy2D(rows, 12, cells, pitch, 12, 2, cudaMemcpyDeviceToHost);
  CHECK(number == -1 && rows[1][1] == 50 && rows[1][2] == 0);
  CHECK(cudaMemcpyFromSymbol(&number, total, sizeof number) == cudaSuccess && number == 125);
  CHECK(cudaMemcpyFromSymbol(rows, total, 8) == cudaErrorInvalidValue);
  cudaDeviceReset();
  CHECK(cudaMemcpyFromSymbol(&number, total, sizeof number) == cudaSuccess && number == 5);
}

void run_planes() {
  const cudaExtent whole = make_cudaExtent(4, 3, 2);
  char planes[2][3][4] = {};
  cudaMemcpy3DParms copy = {};
  cudaMalloc3D(&copy.srcPtr, whole);
  cudaMemset3D(copy.srcPtr, 7, whole);
  cudaMemset3D(copy.srcPtr, 9, make_cudaExtent(3, 2, 2));
  copy.dstPtr = make_cudaPitchedPtr(planes, 4, 4, 3);
  copy.extent = whole;
  copy.kind = cudaMemcpyDeviceToHost;
  CHECK(cudaMemcpy3D(&copy) == cudaSuccess);
  CHECK(planes[1][1][2] == 9 && planes[1][1][3] == 7 && planes[0][2][0] == 7);
}

// An H100's multiprocessor holds 2048 threads and 228 KiB, of which each block takes 1 KiB more.
void check_occupancy() {
  int blocks = 0;
  std::size_t bytes = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, gather, 256, 0);
  CHECK(blocks == 8);
  cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, gather, 6, 256);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, gather, 256, bytes);
  CHECK(bytes == 37 << 10 && blocks == 6);
}

// The kernel waits for a flag that the host sets only after the launch.
void run_greet(int answer) {
  int* flag = nullptr;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  greeting = 41;
  greet<<<1, 1>>>(flag);
  *flag = answer;
  CHECK(cudaDeviceSynchronize() == cudaSuccess && greeting == 42);
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  run_gather(mode == "calls" ? 3 : 1);
  if (mode == "calls") {
    cudaProfilerStart();
    run_scale();
    cudaProfilerStop();
    run_greet(1);
    run_planes();
    check_occupancy();
  }
  if (mode == "spin") run_greet(0);
  if (int* flag = nullptr; mode == "leave" && cudaMallocHost(&flag, sizeof(int)) == cudaSuccess)
    greet<<<1, 1>>>(flag);
  if (mode == "idle") {
    std::fputs("idle\n", stderr);
    for (;;) pause();
  }
  if (mode == "crash") cudaMemcpyFromSymbol(reinterpret_cast<void*>(8), total, 4);
  if (mode == "clock") dawdle<<<1, 1>>>();
  if (mode == "abort") std::abort();
  if (mode == "vanish") _exit(0);
  if (mode == "stray") gather<<<1, 1>>>(nullptr, nullptr, nullptr);
  if (cudaGraph_t graph = nullptr; mode == "graph") cudaGraphCreate(&graph, 0);
  std::printf("done %s\n", argv[argc - 1]);
  return mode == "fail" ? 7 : 0;
}
