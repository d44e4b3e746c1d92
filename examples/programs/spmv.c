// y = A x, for a matrix in compressed sparse rows with five entries in each.
//   gcc -O3 -fopenmp spmv.c -o spmv -lm && ./spmv all
// The same accesses, after ./spmv --save=spmv.npy:
//   spatter_bench --deck=spmv.npy --kernel=SpMV --bag=5
#include "driver.h"
#include "reorder.h"

enum { kRowLength = 5 };

struct Product {
  unsigned changes;
  long rows;
  void *start, *column, *value, *x, *y;
};

static void multiply(const struct Product* product) {
  const int64_t *start = product->start, *column = product->column;
  const double *value = product->value, *x = product->x;
  double* y = product->y;
  const long rows = product->rows;
#pragma omp parallel for schedule(static)
  for (long row = 0; row < rows; ++row) {
    double sum = 0;
    for (int64_t k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[column[k]];
    y[row] = sum;
  }
}

// The same loop with the changes that touch its code.
#define CHANGED_LOOP(name, Real, Index)                                                  \
  static void name(const struct Product* product) {                                      \
    const Index *start = product->start, *column = product->column;                      \
    const Real *value = product->value, *x = product->x;                                 \
    Real* y = product->y;                                                                \
    const long rows = product->rows;                                                     \
    const bool prefetch = product->changes & kPrefetch;                                  \
    _Pragma("omp parallel for schedule(static)") for (long row = 0; row < rows; ++row) { \
      Real sum = 0;                                                                      \
      for (Index k = start[row]; k < start[row + 1]; ++k) {                              \
        if (prefetch) PREFETCH(x[column[k + kAhead]]);                                   \
        sum += value[k] * x[column[k]];                                                  \
      }                                                                                  \
      y[row] = sum;                                                                      \
    }                                                                                    \
  }
CHANGED_LOOP(f64_i64, double, int64_t)
CHANGED_LOOP(f64_i32, double, int32_t)
CHANGED_LOOP(f32_i64, float, int64_t)
CHANGED_LOOP(f32_i32, float, int32_t)

static void sweep(const void* variant) {
  const struct Product* product = variant;
  if (product->changes & kF32) {
    (product->changes & kI32 ? f32_i32 : f32_i64)(product);
  } else if (product->changes & (kI32 | kPrefetch)) {
    (product->changes & kI32 ? f64_i32 : f64_i64)(product);
  } else {
    multiply(product);
  }
}

// The five-point Laplacian on a periodic grid whose points are numbered in no order.
static long* make_columns(long side, const long* point_at) {
  const long n = side * side;
  long* columns = allocate(kRowLength * n * sizeof(long), false);
  for (long i = 0; i < n; ++i) {
    const long line = i - i % side;
    const long stencil[kRowLength] = {i, line + (i + 1) % side, line + (i + side - 1) % side,
                                      (i + side) % n, (i + n - side) % n};
    for (int k = 0; k < kRowLength; ++k)
      columns[kRowLength * point_at[i] + k] = point_at[stencil[k]];
  }
  return columns;
}

static void* prepare(long accesses, unsigned changes) {
  const long side = lround(sqrt(accesses / (double)kRowLength)), n = side * side;
  long* point_at = shuffled(n, 1);
  long* columns = make_columns(side, point_at);
  if (changes & kRenumber) {
    long* number = renumber_mesh(columns, n, kRowLength, n);
    for (long i = 0; i < n; ++i) point_at[i] = number[point_at[i]];
    free(number);
  }
  if (changes & (kSort | kRenumber)) free(sort_rows(columns, n, kRowLength, n));
  long* start = allocate((n + 1) * sizeof(long), false);
  for (long row = 0; row <= n; ++row) start[row] = kRowLength * row;

  const bool huge = changes & kHugePages, single = changes & kF32;
  const int size = single ? 4 : 8, index_bytes = changes & kI32 ? 4 : 8;
  struct Product* product = allocate(sizeof *product, false);
  *product = (struct Product){.changes = changes,
                              .rows = n,
                              .start = copy_as_indices(start, n + 1, index_bytes, huge),
                              .column = copy_as_indices(columns, kRowLength * n, index_bytes, huge),
                              .value = allocate(kRowLength * n * size, huge),
                              .x = allocate(n * size, huge),
                              .y = allocate(n * size, huge)};
  for (long k = 0; k < kRowLength * n; ++k)
    set_real(product->value, single, k, k % kRowLength == 0 ? 4 : -1);
  for (long i = 0; i < n; ++i) set_real(product->x, single, point_at[i], i * i % 101);
  free(start), free(columns), free(point_at);
  return product;
}

static double answer(const void* variant) {
  const struct Product* product = variant;
  return sum_of_squares(product->y, product->changes & kF32, product->rows);
}

static struct List list(const void* variant) {
  const struct Product* product = variant;
  return (struct List){product->column, product->changes & kI32 ? 4 : 8, product->rows, kRowLength};
}

int main(int argc, char** argv) {
  const unsigned changes = kSort | kRenumber | kF32 | kI32 | kHugePages | kPrefetch;
  return run_program(&(struct Program){changes, prepare, sweep, answer, list}, argc, argv);
}
