// Particles add their charge to the grid cell that each lies in, two to a cell on average.
//   gcc -O3 -fopenmp deposit.c -o deposit -lm && ./deposit all
// The same accesses, after ./deposit --save=deposit.npy:
//   spatter_bench --deck=deposit.npy --kernel=ScatterAdd --adds=atomic
#include "driver.h"
#include "reorder.h"

struct Plasma {
  unsigned changes;
  long particles, cells;
  void *cell, *charge, *density;
  void* private_densities;  // a grid for each thread
};

static void deposit(const struct Plasma* plasma) {
  const int64_t* cell = plasma->cell;
  const double* charge = plasma->charge;
  double* density = plasma->density;
  const long particles = plasma->particles;
  const bool shared = omp_get_max_threads() > 1;
#pragma omp parallel for schedule(static)
  for (long p = 0; p < particles; ++p) {
    ADD(shared, density[cell[p]], charge[p]);
  }
}

// The same loop with the changes that touch its code.
#define CHANGED_LOOP(name, Real, Index)                                                  \
  static void name(const struct Plasma* plasma) {                                        \
    const long particles = plasma->particles, cells = plasma->cells;                     \
    const long threads = omp_get_max_threads();                                          \
    const bool prefetch = plasma->changes & kPrefetch, own = plasma->changes & kPrivate; \
    const bool shared = threads > 1 && !own;                                             \
    _Pragma("omp parallel") {                                                            \
      const Index* cell = plasma->cell;                                                  \
      const Real* charge = plasma->charge;                                               \
      Real *density = plasma->density, *copies = plasma->private_densities;              \
      Real* grid = own ? copies + cells * omp_get_thread_num() : density;                \
      _Pragma("omp for schedule(static)") for (long p = 0; p < particles; ++p) {         \
        if (prefetch) PREFETCH(grid[cell[p + kAhead]]);                                  \
        ADD(shared, grid[cell[p]], charge[p]);                                           \
      }                                                                                  \
      if (own) {                                                                         \
        _Pragma("omp for schedule(static)") for (long i = 0; i < cells; ++i) {           \
          for (long t = 0; t < threads; ++t) {                                           \
            density[i] += copies[t * cells + i];                                         \
            copies[t * cells + i] = 0;                                                   \
          }                                                                              \
        }                                                                                \
      }                                                                                  \
    }                                                                                    \
  }
CHANGED_LOOP(f64_i64, double, int64_t)
CHANGED_LOOP(f64_i32, double, int32_t)
CHANGED_LOOP(f32_i64, float, int64_t)
CHANGED_LOOP(f32_i32, float, int32_t)

static void sweep(const void* variant) {
  const struct Plasma* plasma = variant;
  if (plasma->changes & kF32) {
    (plasma->changes & kI32 ? f32_i32 : f32_i64)(plasma);
  } else if (plasma->changes & (kI32 | kPrefetch | kPrivate)) {
    (plasma->changes & kI32 ? f64_i32 : f64_i64)(plasma);
  } else {
    deposit(plasma);
  }
}

static void* prepare(long particles, unsigned changes) {
  const long cells = particles / 2;
  long* cell = allocate(particles * sizeof(long), false);
  uint64_t seed = 1;
  for (long p = 0; p < particles; ++p) cell[p] = random_below(&seed, cells);
  if (changes & kRenumber) renumber_by_first_use(cell, particles, cells);
  long* from = changes & kSort ? sort_rows(cell, particles, 1, cells) : NULL;

  const bool huge = changes & kHugePages, single = changes & kF32;
  const int size = single ? 4 : 8;
  struct Plasma* plasma = allocate(sizeof *plasma, false);
  *plasma = (struct Plasma){.changes = changes,
                            .particles = particles,
                            .cells = cells,
                            .cell = copy_as_indices(cell, particles, changes & kI32 ? 4 : 8, huge),
                            .charge = allocate(particles * size, huge),
                            .density = allocate(cells * size, huge)};
  for (long p = 0; p < particles; ++p)
    set_real(plasma->charge, single, p, 1 + (from ? from[p] : p) % 3);
  if (changes & kPrivate)
    plasma->private_densities = allocate(cells * size * omp_get_max_threads(), huge);
  free(from), free(cell);
  return plasma;
}

static double answer(const void* variant) {
  const struct Plasma* plasma = variant;
  return sum_of_squares(plasma->density, plasma->changes & kF32, plasma->cells);
}

static struct List list(const void* variant) {
  const struct Plasma* plasma = variant;
  return (struct List){plasma->cell, plasma->changes & kI32 ? 4 : 8, plasma->particles, 1};
}

int main(int argc, char** argv) {
  const unsigned changes = kSort | kRenumber | kF32 | kI32 | kHugePages | kPrefetch | kPrivate;
  return run_program(&(struct Program){changes, prepare, sweep, answer, list}, argc, argv);
}
