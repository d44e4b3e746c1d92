// Loops of every shape, for three time steps. A comment marks the line that names each entry.
// The lists are printed, one to a line.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kLength = 3001, kCells = 5000, kRow = 16 };
struct Point {
  double x, y, z;
};
struct Body {
  double position[3], velocity[3], mass, charge;
};

static int n;
static int *list, *other, *ends, *starts, *corners;
static int64_t* wide;
static double *s, *t, *x, *y, *z, *fx, *fy, *fz, *table, *out;
static float *single_s, *single_t;
static short* levels;
static struct Point *points, *copies;
static struct Body* bodies;

static void gathers(void) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[i] = s[list[i]];  // gather
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) single_t[i] = single_s[wide[i]];  // simd
#pragma omp parallel for schedule(dynamic, 7)
  for (int i = 0; i < n; ++i) t[i] = x[list[i]] + y[list[i]] + z[list[i]];  // fields
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    t[i] = points[list[i]].x + points[list[i]].y * points[list[i]].z;  // members
#pragma omp parallel for
  for (int i = 0; i < n; ++i) copies[i] = points[list[i]];  // structure
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[i] = bodies[list[i]].mass;  // one_member
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n / 187; ++k) out[i * kRow + k] = 2 * table[list[i] * kRow + k];  // rows
  }
#pragma omp parallel for
  for (int i = 0; i < n / 4; ++i) {
    for (int j = 4 * i; j < 4 * i + n / 750; ++j) {
      for (int k = 0; k < n / 187; ++k) out[i * kRow + k] += table[list[j] * kRow + k];  // bags
    }
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) memcpy(out + i * kRow, table + list[i] * kRow, 8 * kRow);  // copied
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[i] = levels[list[i]];  // shorts
#pragma omp parallel for schedule(static, 1)
  for (int row = 0; row < 1000; ++row) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += s[k] * x[list[k]];  // csr
    t[row] = sum;
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[i] = table[8 * i];  // strided
  for (int j = 0; j < 8; ++j) {
    for (int i = 0; i < 300; ++i) t[i] += z[8 * i + j];  // columns
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[i] = s[i * i % 4999];  // computed
#pragma omp parallel for
  for (int e = 0; e < 900; ++e) {
    const int a = corners[4 * e], b = corners[4 * e + 1], c = corners[4 * e + 2],
              d = corners[4 * e + 3];
    t[e] = x[a] * y[c] - x[c] * y[a] + x[b] * y[d] - x[d] * y[b];  // quads
  }
  double* old = table;
  table = out, out = old;
}

static void scatters(void) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[list[i]] = s[i];  // scatter
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[list[i]] += s[i];  // add
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    _Pragma("omp atomic") t[list[i]] += s[i];  // atomic
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    __atomic_fetch_add((int*)single_t + list[i], 1, __ATOMIC_RELAXED);  // count
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[other[i]] = s[list[i]];  // both
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[other[i]] += s[list[i]];  // push
#pragma omp parallel for
  for (int e = 0; e < n; ++e) {
    const int a = ends[2 * e], b = ends[2 * e + 1];
    const double dx = x[b] - x[a], dy = y[b] - y[a], dz = z[b] - z[a];  // edges
    fx[a] += dx, fy[a] += dy, fz[a] += dz;                              // first_end
    fx[b] -= dx, fy[b] -= dy, fz[b] -= dz;                              // second_end
  }
}

static double contiguous(void) {
  double sum = 0, local[64];
#pragma omp parallel for
  for (int i = 0; i < n; ++i) t[i] += 2 * s[i];  // triad
#pragma omp parallel for schedule(static, 1)
  for (int i = 1; i < n; ++i) t[i] = s[i - 1] + s[i + 1];
#pragma omp parallel for
  for (int i = 0; i < n; ++i) points[i].z = points[i].x + points[i].y;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    if (list[i] % 2) t[i] = s[i];
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    if (i % 5 == 0) {
      t[i] = rand();
    } else {
      t[i] = -1;
    }
  }
  for (int i = n - 1; i >= 0; --i) sum += s[i];
  for (int i = 1; i < 49; ++i) {
    for (int j = 1; j < 99; ++j) t[100 * i + j] = s[100 * i + j - 100] + s[100 * i + j + 1];
  }
  for (int i = 0; i < 64; ++i) local[i] = s[i];
  for (int i = 0; i < n; ++i) sum += local[list[i] % 64];
  return sum;
}

static int* random_list(int length) {
  int* values = malloc(length * sizeof(int));
  for (int i = 0; i < length; ++i) printf("%d ", values[i] = 10 + rand() % (kCells - 10));
  printf("\n");
  return values;
}

int main(int argc, char** argv) {
  n = kLength - 1 + argc;
  list = random_list(n), other = random_list(n), ends = random_list(2 * n);
  wide = calloc(n, 8), starts = calloc(1001, 4);
  for (int i = 0; i < n; ++i) wide[i] = list[i];
  for (int row = 1; row <= 1000; ++row) starts[row] = row < 1000 ? 3 * row - rand() % 3 : n;
  for (int row = 0; row <= 1000; ++row) printf("%d ", starts[row]);
  corners = calloc(4 * 900, 4);
  for (int i = 0; i < 4 * 900; ++i) corners[i] = i / 4 + i / 120 + i % 4 / 2 * 31 + (i + 1) % 4 / 2;
  double** arrays[] = {&s, &t, &x, &y, &z, &fx, &fy, &fz, &table, &out};
  for (int a = 0; a < 10; ++a) *arrays[a] = calloc(kCells * kRow, 8);
  single_s = calloc(kCells, 4), single_t = calloc(kCells, 4), levels = calloc(kCells, 2);
  points = calloc(kCells, sizeof *points), copies = calloc(kCells, sizeof *copies);
  bodies = calloc(kCells, sizeof *bodies);
  double sum = 0;
  for (int step = 0; step < 3; ++step) {
    gathers();
    scatters();
    sum += contiguous();
  }
  return sum != 0 || !argv;
}
