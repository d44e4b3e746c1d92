#pragma once

// Untimed kernels, as entry points for cudaLaunchKernel. A `Word` has `word_bytes`, 4 or 8.
namespace spatter::cuda {

/// (Word* cells, int64 count, Fill values)
const void* fill_kernel(int word_bytes);
/// (const Word* cells, int64 count, uint32* marks): a bit for each cell that is not poison.
const void* mark_kernel(int word_bytes);
/// (const Word* cells, const uint64* marks, int64 mark_words, const int64* group_starts, int64
/// words_per_group, Word* packed)
const void* pack_kernel(int word_bytes);

struct Hold {
  int is_released;
  int has_timed_out;
};
/// (Hold* flags, int64 most_cycles): keeps the stream busy until the host releases it.
const void* hold_kernel();

}  // namespace spatter::cuda
