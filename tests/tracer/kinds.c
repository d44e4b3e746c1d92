// Loops that are more than a gather or a scatter, for three time steps. A comment marks the line
// that names each entry. It prints the list, and where its rows start.
#include <stdio.h>
#include <stdlib.h>

enum { kLength = 6000, kRows = 1500, kCells = 4096 };
struct Node {
  struct Node* next;
  double value;
};

#define LOOP __attribute__((noinline)) static void
static int *list, *starts, *next, *keys, *counts, *sorted;
static double *values, *x, *y, *weights, *grid;
static struct Node* heads[256];

LOOP sums(int n, int rows) {
  for (int r = 0; r < rows; ++r) {
    y[r] = 0;
    for (int k = starts[r]; k < starts[r + 1]; ++k) y[r] += values[k] * x[list[k]];  // in_memory
  }
  for (int r = 0; r < rows; ++r) {
    double sum = 0;
    for (int k = starts[r]; k < starts[r + 1]; ++k) sum += x[list[k]];  // in_registers
    y[r] = sum;
  }
  double total = 0;
  for (int i = 0; i < n; ++i) total += x[list[i]];  // total
  y[0] = total;
}

LOOP chains(int n) {
  for (int i = 0; i < 500; ++i) {
    int low = 0;
    for (int half = kCells / 2; half > 0; half /= 2)
      low += grid[low + half] <= list[i] ? half : 0;  // search
    y[i] = low;
  }
  for (int i = 0; i < 256; ++i) {
    double sum = 0;
    for (struct Node* node = heads[i]; node; node = node->next) sum += node->value;  // pointers
    y[i] = sum;
  }
  for (int i = 0; i < n / 20; ++i) {
    int at = list[i];
    for (int k = 0; k < n / 600; ++k) at = next[at];  // walk
    y[i] = at;
  }
}

LOOP counting(int n) {
  for (int i = 0; i < n; ++i) counts[list[i]] += 1;         // histogram
  for (int i = 0; i < n; ++i) counts[keys[i] >> 8] += 1;    // shifted
  for (int i = 0; i < n; ++i) counts[list[i] % 1999] += 1;  // buckets
  for (int i = 0; i < n; ++i) counts[list[i]] += keys[i];   // integers
  for (int i = 0; i < n; ++i) weights[list[i]] += 1.0;      // reals
}

LOOP appending(int n) {
  for (int b = 0; b < 64; ++b) counts[b] = b * n;
  for (int i = 0; i < n; ++i) {
    const int at = counts[list[i] % 64]++;  // cursor
    sorted[at] = i;                         // append
  }
}

LOOP on_stack(int n) {
  double local[kLength];
  for (int i = 0; i < n; ++i) local[i] = i;
  for (int i = 0; i < n; ++i) y[i] = local[list[i]];  // stack
}

int main(int argc, char** argv) {
  const int n = kLength - 1 + argc, rows = kRows - 1 + argc;
  list = calloc(n, 4), starts = calloc(rows + 1, 4), next = calloc(kCells, 4);
  keys = calloc(n, 4), counts = calloc(kCells, 4), sorted = calloc(64 * n, 4);
  values = calloc(n, 8), x = calloc(kCells, 8), y = calloc(n, 8);
  weights = calloc(kCells, 8), grid = calloc(kCells, 8);
  for (int i = 0; i < n; ++i) {
    printf("%d ", list[i] = rand() % kCells);
    keys[i] = rand() % (kCells << 8), values[i] = i + 0.5;
  }
  printf("\n0 ");
  for (int r = 1; r <= rows; ++r) {
    const int end = r < 3 ? 0 : r > rows - 3 ? n : starts[r - 1] + rand() % 8;
    printf("%d ", starts[r] = end < n ? end : n);
  }
  for (int i = 0; i < kCells; ++i) grid[i] = i, next[i] = rand() % kCells;
  struct Node* nodes = calloc(n, sizeof *nodes);
  for (int i = 0; i < n; ++i) {
    struct Node** head = heads + rand() % 256;
    nodes[i].next = *head, *head = nodes + i;
  }
  for (int step = 0; step < 3; ++step) {
    sums(n, rows);
    chains(n);
    counting(n);
    appending(n);
    on_stack(n);
  }
  return !argv;
}
