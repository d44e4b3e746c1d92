// See linked_main.cu.

#include <cstdio>

__device__ int weights[4];

static __device__ int calls = 20;

__device__ int weigh(int index) {
  printf("part %d\n", ++calls);
  return weights[index];  // the weight
}
