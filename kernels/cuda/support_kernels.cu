#include "kernels/cuda/support_kernels.hpp"
#include "kernels/fill.hpp"

namespace spatter::cuda {

using Index = long long;
using Wide = unsigned long long;

__device__ __forceinline__ Index first_item() {
  return Index{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ __forceinline__ Index threads_in_grid() { return Index{gridDim.x} * blockDim.x; }

template <class Word>
__global__ void fill(Word* cells, Index count, const Fill values) {
#pragma unroll 1
  for (Index i = first_item(); i < count; i += threads_in_grid())
    cells[i] = static_cast<Word>(values.at(i));
}

// Blocks are whole warps, and the bits are written in whole 64-bit words.
template <class Word>
__global__ void mark(const Word* cells, Index count, unsigned* marks) {
#pragma unroll 1
  for (Index i = first_item(); i < (count + 63) / 64 * 64; i += threads_in_grid()) {
    const unsigned word = __ballot_sync(~0U, i < count && cells[i] != poison_bits(sizeof(Word)));
    if (threadIdx.x % 32 == 0) marks[i / 32] = word;
  }
}

template <class Word>
__global__ void pack(const Word* cells, const Wide* marks, Index mark_words,
                     const Index* group_starts, Index words_per_group, Word* packed) {
  for (Index group = first_item(); group * words_per_group < mark_words;
       group += threads_in_grid()) {
    Index place = group_starts[group];
#pragma unroll 1
    for (Index word = group * words_per_group;
         word < min(mark_words, (group + 1) * words_per_group); ++word) {
      for (Wide bits = marks[word]; bits != 0; bits &= bits - 1) {
        packed[place++] = cells[word * 64 + __popcll(~bits & (bits - 1))];
      }
    }
  }
}

__global__ void hold(volatile Hold* flags, Index most_cycles) {
  const Index start = clock64();
  while (flags->is_released == 0) {
    if (clock64() - start < most_cycles) continue;
    flags->has_timed_out = 1;
    return;
  }
}

template <class Kernel>
const void* entry(Kernel* kernel) {
  return reinterpret_cast<const void*>(kernel);
}

const void* fill_kernel(int bytes) {
  return bytes == 8 ? entry(fill<Wide>) : entry(fill<unsigned>);
}
const void* mark_kernel(int bytes) {
  return bytes == 8 ? entry(mark<Wide>) : entry(mark<unsigned>);
}
const void* pack_kernel(int bytes) {
  return bytes == 8 ? entry(pack<Wide>) : entry(pack<unsigned>);
}
const void* hold_kernel() { return entry(hold); }

}  // namespace spatter::cuda
