// Kernels for one warp, in which each shared access of the machine code runs once.

#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out)
#define STAGE(s)                  \
  const unsigned t = threadIdx.x; \
  (s)[t] = in[t];                 \
  __syncthreads()

KERNEL(quad) {
  __shared__ float s[128];
  STAGE(s);
  out[t] = s[4 * t] * s[4 * t + 1] + s[4 * t + 2] * s[4 * t + 3];
}

KERNEL(three_of_four) {
  __shared__ float s[128];
  STAGE(s);
  out[t] = s[4 * t] * s[4 * t + 2] + s[4 * t + 3];
}

KERNEL(pairs) {
  __shared__ float s[128];
  STAGE(s);
  out[t] = s[2 * t] * s[2 * t + 1] + s[2 * t + 2] * s[2 * t + 3];
}

KERNEL(odd_rows) {
  __shared__ float s[160];
  STAGE(s);
  out[t] = s[5 * t] * s[5 * t + 1] + s[5 * t + 2] * s[5 * t + 3];
}

KERNEL(after_an_odd_array) {
  __shared__ float first[33];
  __shared__ double doubles[64];
  __shared__ float s[128];
  first[threadIdx.x] = doubles[threadIdx.x] = in[0];
  STAGE(s);
  out[t] = s[4 * t] * s[4 * t + 1] + s[4 * t + 2] * s[4 * t + 3] + first[t ^ 1] +
           doubles[2 * t] * doubles[2 * t + 1];
}

KERNEL(three_stores) {
  __shared__ float s[128];
  for (int k = 0; k < 3; ++k) s[4 * threadIdx.x + k] = in[32 * k + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x];
}

KERNEL(in_place) {
  __shared__ float s[128];
  __shared__ float other[128];
  STAGE(s);
  for (int k = 0; k < 4; ++k) other[t + 32 * k] = s[4 * t + k];
  __syncthreads();
  out[t] = other[t ^ 1];
}

KERNEL(global_neighbours) {
  __shared__ float s[32];
  STAGE(s);
  out[t] = s[t ^ 1] + in[4 * t + 32] * in[4 * t + 33] + in[4 * t + 34] * in[4 * t + 35];
}
