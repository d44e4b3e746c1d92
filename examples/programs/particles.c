// The program of docs/tutorial-program.md: each particle reads the field in its cell of a grid.
//   gcc -O2 -g particles.c -o particles
// With -DSORTED the particles are first put in the order of their cells. The result is the same.
#include <stdio.h>
#include <stdlib.h>

enum { kCells = 1 << 22, kParticles = 1 << 20, kSteps = 100 };

static double field[kCells], force[kParticles], speed[kParticles];
static int cell[kParticles];

static void read_field(void) {
  for (int p = 0; p < kParticles; ++p) force[p] = field[cell[p]];
}

static void accelerate(void) {
  for (int p = 0; p < kParticles; ++p) speed[p] += force[p];
}

#ifdef SORTED
// A counting sort. It runs before the first step, so `cell` is the only array to reorder.
static void sort_particles(void) {
  static int count[kCells];
  for (int p = 0; p < kParticles; ++p) ++count[cell[p]];
  for (int c = 0, p = 0; c < kCells; ++c) {
    while (count[c]-- > 0) cell[p++] = c;
  }
}
#endif

int main(void) {
  for (int c = 0; c < kCells; ++c) field[c] = c % 7;
  for (int p = 0; p < kParticles; ++p) cell[p] = rand() % kCells;
#ifdef SORTED
  sort_particles();
#endif
  for (int step = 0; step < kSteps; ++step) {
    read_field();
    accelerate();
  }
  double total = 0;
  for (int p = 0; p < kParticles; ++p) total += speed[p];
  printf("total speed %.0f\n", total);
  return 0;
}
