// Untimed work: filling arrays, and finding the cells that were written. The host defines WORD and
// POISON. An array is a buffer and the word at which it starts.

kernel void fill(global WORD* cells, long at, long count, ulong first, ulong step, long period,
                 long phase) {
  const long i = get_global_id(0);
  if (i >= count) return;
  cells[at + i] = (WORD)(first + step * (period > 0 ? (i + phase) % period : i + phase));
}

kernel void mark(global const WORD* cells, long at, long count, global ulong* words) {
  const long first = 64 * (long)get_global_id(0);
  if (first >= count) return;
  ulong word = 0;
  for (long bit = 0; bit < min(64L, count - first); ++bit)
    word |= (ulong)(cells[at + first + bit] != POISON) << bit;
  words[get_global_id(0)] = word;
}

kernel void pack(global const WORD* cells, long at, global const ulong* words, long word_count,
                 global const long* group_starts, long words_per_group, global WORD* packed) {
  const long first = words_per_group * (long)get_global_id(0);
  if (first >= word_count) return;
  long place = group_starts[get_global_id(0)];
  for (long word = first; word < min(word_count, first + words_per_group); ++word) {
    for (ulong bits = words[word]; bits != 0; bits &= bits - 1) {
      packed[place++] = cells[at + 64 * word + popcount(~bits & (bits - 1))];
    }
  }
}
