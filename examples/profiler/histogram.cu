// Counts the bytes of `words` in 64 bins. Each block counts in shared memory, then adds to `bins`.

__global__ void histogram(int n, const unsigned* words, unsigned* bins) {
  constexpr int kBins = 64;
  __shared__ unsigned counts[kBins];
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  const int first = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += gridDim.x * gridDim.y * blockDim.x) {
    const unsigned word = words[i];
    for (int shift = 2; shift < 32; shift += 8) atomicAdd(&counts[(word >> shift) % kBins], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}
