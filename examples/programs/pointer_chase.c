// One chain of dependent loads through N elements on huge pages, with a cell in each cache line.
// scripts/peers holds Chase against it.
//   gcc -O2 pointer_chase.c -o pointer_chase && ./pointer_chase 33554432
#include <time.h>

#include "support.h"

enum { kLine = 8 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int argc, char** argv) {
  const long cells = argc == 2 ? atol(argv[1]) / kLine : 0;
  if (cells < 1) fail(2, "usage: pointer_chase ELEMENTS");
  const long* order = shuffled(cells, 1);
  volatile long* next = allocate(cells * kLine * sizeof(long), true);
  for (long i = 0; i < cells; ++i) next[order[i] * kLine] = order[(i + 1) % cells] * kLine;

  const long steps = cells > 1 << 17 ? 3000000 : 30000000;
  long at = 0;
  for (long i = 0; i < steps / 3; ++i) at = next[at];
  const double start = now();
  for (long i = 0; i < steps; ++i) at = next[at];
  printf("%.3f ns\n", 1e9 * (now() - start) / steps);
}
