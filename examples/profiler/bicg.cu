// The two products of a step of BiCG, q += A p and s += A^T r, for an n x n row-major matrix.
// A thread's x picks an element of the result, and the threads along y share its sum.

__device__ void add_product(int n, const float* a, int row_step, int column_step, const float* in,
                            float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = blockIdx.y * blockDim.y + threadIdx.y; j < n; j += gridDim.y * blockDim.y) {
    sum += a[i * row_step + j * column_step] * in[j];
  }
  atomicAdd(&out[i], sum);
}

__global__ void bicg_q(int n, const float* a, const float* p, float* q) {
  add_product(n, a, n, 1, p, q);
}

__global__ void bicg_s(int n, const float* a, const float* r, float* s) {
  add_product(n, a, 1, n, r, s);
}
