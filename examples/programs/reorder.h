// Sorting and renumbering a list of `rows` x `columns` indices, each below n.
#pragma once

#include "support.h"

// Where each key's items begin, once they are sorted by key: n + 1 offsets.
static inline long* offsets_of(const long* keys, long items, long n) {
  long* start = allocate((n + 1) * sizeof(long), false);
  for (long i = 0; i < items; ++i) ++start[keys[i] + 1];
  for (long key = 0; key < n; ++key) start[key + 1] += start[key];
  return start;
}

// Puts whole rows in the order of their least index. Returns where each row came from.
static inline long* sort_rows(long* list, long rows, long columns, long n) {
  long* least = allocate(rows * sizeof(long), false);
  for (long row = 0; row < rows; ++row) {
    least[row] = n;
    for (long k = row * columns; k < (row + 1) * columns; ++k) {
      if (list[k] < least[row]) least[row] = list[k];
    }
  }
  long* next = offsets_of(least, rows, n);
  long* from = allocate(rows * sizeof(long), false);
  for (long row = 0; row < rows; ++row) from[next[least[row]]++] = row;
  long* old = copy_as_indices(list, rows * columns, sizeof(long), false);
  for (long row = 0; row < rows; ++row)
    memcpy(list + row * columns, old + from[row] * columns, columns * sizeof(long));
  free(old), free(next), free(least);
  return from;
}

// Reverse Cuthill-McKee on a connected mesh, whose neighbours are the indices that share a row.
// Nearly all nodes have one degree here, so neighbours are taken as they come.
// Rewrites the list, and returns each node's new number.
static inline long* renumber_mesh(long* list, long rows, long columns, long n) {
  const long items = rows * columns;
  long* start = offsets_of(list, items, n);
  long* next = copy_as_indices(start, n, sizeof(long), false);
  long* row_of = allocate(items * sizeof(long), false);
  for (long k = 0; k < items; ++k) row_of[next[list[k]]++] = k / columns;

  long* number = allocate(n * sizeof(long), false);
  long* queue = allocate(n * sizeof(long), false);
  for (long node = 0; node < n; ++node) {
    number[node] = -1;
    if (start[node + 1] - start[node] < start[queue[0] + 1] - start[queue[0]]) queue[0] = node;
  }
  number[queue[0]] = n - 1;
  for (long head = 0, tail = 1; head < tail; ++head) {
    for (long r = start[queue[head]]; r < start[queue[head] + 1]; ++r) {
      for (long k = row_of[r] * columns; k < (row_of[r] + 1) * columns; ++k) {
        if (number[list[k]] >= 0) continue;
        queue[tail++] = list[k];
        number[list[k]] = n - tail;
      }
    }
  }
  for (long k = 0; k < items; ++k) list[k] = number[list[k]];
  free(queue), free(row_of), free(next), free(start);
  return number;
}

static inline void renumber_by_first_use(long* list, long items, long n) {
  long* seen_as = allocate(n * sizeof(long), false);
  for (long k = 0, seen = 0; k < items; ++k) {
    if (seen_as[list[k]] == 0) seen_as[list[k]] = ++seen;
    list[k] = seen_as[list[k]] - 1;
  }
  free(seen_as);
}
