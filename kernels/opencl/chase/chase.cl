// p = next[p], as kernels/chase/chase.hpp says. The host defines CHAINS, those of a work item. An
// array is a buffer and the element at which it starts.

kernel void chase(global const long* next, long next_at, global const long* starts, long starts_at,
                  global long* ends, long ends_at, long chains, long steps) {
  const long first = CHAINS * (long)get_global_id(0);
  if (first >= chains) return;
  next += next_at;
  starts += starts_at + first;
  ends += ends_at + first;
  long p[CHAINS];
  for (int k = 0; k < CHAINS; ++k) p[k] = ends[k] < 0 ? starts[k] : ends[k];
    // Volatile, or a compiler may join the loads in a gather, which waits for all.
#if CHAINS > 1
  volatile
#endif
      global const long* const cells = next;
  for (long step = 0; step < steps; ++step) {
    for (int k = 0; k < CHAINS; ++k) p[k] = cells[p[k]];
  }
  for (int k = 0; k < CHAINS; ++k) ends[k] = p[k];
}
