// Two gathers and some arithmetic. The first gather makes most accesses, and takes least time,
// since the second waits for a slow function at each. It reads a number from standard input.
#include <stdio.h>
#include <stdlib.h>

enum { kLength = 20000 };
static int list[kLength];
static double source[kLength], target[kLength];

__attribute__((noinline)) static double slowly(double value) {
  for (int k = 0; k < 300; ++k) value = 1 / (value + 1);
  return value;
}

int main(int argc, char** argv) {
  int steps = 0;
  if (scanf("%d", &steps) != 1) return 3;
  for (int i = 0; i < kLength; ++i) list[i] = rand() % kLength, source[i] = i;
  for (int step = 0; step < 4 * steps; ++step) {
    for (int i = 0; i < kLength; ++i) target[i] = source[list[i]];  // quick
    source[step] = target[step];
  }
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (int i = 0; i < kLength; ++i) {
      const double value = slowly(source[list[i]]);  // slow
      target[i] = value;
    }
  }
  double rest = target[argc];
  for (int i = 0; i < kLength * steps / 4; ++i) rest = slowly(rest);
  printf("%s %g\n", argv[argc - 1], rest);
  return 0;
}
