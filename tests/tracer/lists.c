// Reads a list, of a length that 24 divides, and uses it in four loops for three time steps.
// Prints where the rows of its sum start.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n;
  if (scanf("%d", &n) != 1) return 1;
  int *list = calloc(n, sizeof(int)), *starts = calloc(n / 8 + 1, sizeof(int));
  double *s = calloc(4 * n, sizeof(double)), *t = calloc(4 * n, sizeof(double));
  for (int i = 0; i < n; ++i) {
    if (scanf("%d", list + i) != 1) return 1;
  }
  for (int row = 1; row <= n / 8; ++row) starts[row] = 8 * row - (row < n / 8 ? rand() % 8 : 0);
  for (int row = 0; row <= n / 8; ++row) printf("%d ", starts[row]);
  for (int step = 0; step < 3; ++step) {
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; ++i) t[list[i]] += s[i];  // add
#pragma omp parallel for schedule(runtime)
    for (int row = 0; row < n / 8; ++row) {
      double sum = 0;
      for (int k = starts[row]; k < starts[row + 1]; ++k) sum += s[list[k]];  // csr
      t[row] = sum;
    }
#pragma omp parallel for schedule(runtime)
    for (int e = 0; e < n / 3; ++e) {
      const int a = list[3 * e], b = list[3 * e + 1], c = list[3 * e + 2];
      const double sum = s[a] + s[b] + s[c];  // triangles
      t[a] += sum, t[b] += sum, t[c] += sum;
    }
#pragma omp parallel for schedule(runtime)
    for (int e = 0; e < n / 4; ++e) {
      for (int k = 0; k < 4; ++k) t[list[4 * e + k]] = 1;  // corners
    }
    double* old = s;
    s = t, t = old;
  }
  return 0;
}
