// One time step of an LSTM cell with n units and n inputs, in one block of n threads.
// w and u are n x 4n, with the input, forget, cell and output gates side by side.

__device__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }

__global__ void lstm(int n, const float* x, const float* w, const float* u, const float* bias,
                     float* h, float* c) {
  const int unit = threadIdx.x;
  float gates[4];
  for (int gate = 0; gate < 4; ++gate) {
    const int column = gate * n + unit;
    float sum = bias[column];
    for (int k = 0; k < n; ++k) sum += x[k] * w[k * 4 * n + column] + h[k] * u[k * 4 * n + column];
    gates[gate] = sum;
  }
  __syncthreads();  // Every thread has read h.
  const float cell = sigmoid(gates[1]) * c[unit] + sigmoid(gates[0]) * tanhf(gates[2]);
  c[unit] = cell;
  h[unit] = sigmoid(gates[3]) * tanhf(cell);
}
