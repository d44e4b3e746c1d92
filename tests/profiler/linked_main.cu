// With linked_part.cu, a program whose device code is compiled separately (-rdc).

#include <cstdio>

extern __device__ int weights[4];
__device__ int weigh(int index);

static __device__ int calls = 10;  // The other file has one of its own.

__global__ void report() {
  const int weight = weigh(2);
  printf("main %d %d\n", weight + weights[0], ++calls);
}

int main() {
  const int values[4] = {1, 2, 3, 4};
  cudaMemcpyToSymbol(weights, values, sizeof values);
  report<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
