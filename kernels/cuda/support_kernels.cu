#include "kernels/cuda/access.cuh"

// Untimed work: filling arrays, finding the cells that were written, and holding a stream.
namespace spatter::cuda {

__device__ __forceinline__ Index threads_in_grid() { return Index{gridDim.x} * blockDim.x; }

__global__ void fill(double* cells, Index begin, Index end, double first, double step,
                     Index period) {
  for (Index i = begin + thread_in_grid(); i < end; i += threads_in_grid()) {
    cells[i] = first + step * static_cast<double>(period > 0 ? i % period : i);
  }
}

// Blocks are whole warps, and the bits are written in whole 64-bit words.
__global__ void mark(const double* cells, Index count, unsigned* words) {
  for (Index i = thread_in_grid(); i < (count + 63) / 64 * 64; i += threads_in_grid()) {
    const unsigned word = __ballot_sync(~0U, i < count && cells[i] != kPoison);
    if (threadIdx.x % 32 == 0) words[i / 32] = word;
  }
}

__global__ void pack(const double* cells, const unsigned long long* words, Index word_count,
                     const Index* group_starts, Index words_per_group, double* packed) {
  for (Index group = thread_in_grid(); group * words_per_group < word_count;
       group += threads_in_grid()) {
    Index place = group_starts[group];
    for (Index word = group * words_per_group;
         word < min(word_count, (group + 1) * words_per_group); ++word) {
      for (unsigned long long bits = words[word]; bits != 0; bits &= bits - 1) {
        packed[place++] = cells[word * 64 + __popcll(~bits & (bits - 1))];
      }
    }
  }
}

__global__ void hold(Index cycles) {
  const Index start = clock64();
  while (clock64() - start < cycles) {
  }
}

const void* fill_kernel() { return reinterpret_cast<const void*>(fill); }
const void* mark_kernel() { return reinterpret_cast<const void*>(mark); }
const void* pack_kernel() { return reinterpret_cast<const void*>(pack); }
const void* hold_kernel() { return reinterpret_cast<const void*>(hold); }

}  // namespace spatter::cuda
