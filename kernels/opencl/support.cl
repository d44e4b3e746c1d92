// Untimed work: filling arrays, and finding the cells that were written. The host defines POISON.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void fill(global double* cells, long at, long begin, long end, double first, double step,
                 long period) {
  const long i = begin + (long)get_global_id(0);
  if (i >= end) return;
  cells[at + i] = first + step * (double)(period > 0 ? i % period : i);
}

kernel void mark(global const double* cells, long at, long count, global ulong* words) {
  const long first = 64 * (long)get_global_id(0);
  if (first >= count) return;
  ulong word = 0;
  for (long bit = 0; bit < min(64L, count - first); ++bit)
    word |= (ulong)(cells[at + first + bit] != POISON) << bit;
  words[get_global_id(0)] = word;
}

kernel void pack(global const double* cells, long at, global const ulong* words, long word_count,
                 global const long* group_starts, long words_per_group, global double* packed) {
  const long first = words_per_group * (long)get_global_id(0);
  if (first >= word_count) return;
  long place = group_starts[get_global_id(0)];
  for (long word = first; word < min(word_count, first + words_per_group); ++word) {
    for (ulong bits = words[word]; bits != 0; bits &= bits - 1) {
      packed[place++] = cells[at + 64 * word + popcount(~bits & (bits - 1))];
    }
  }
}
