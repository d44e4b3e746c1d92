// Memory, random numbers and .npy files for the programs in this folder.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// cell += value. It is atomic only where threads share the array, as in spatter_bench.
#define ADD(shared, cell, value)              \
  do {                                        \
    if (shared) {                             \
      _Pragma("omp atomic")(cell) += (value); \
    } else {                                  \
      (cell) += (value);                      \
    }                                         \
  } while (0)

// Lines are fetched into L2, this many indices early. Lists end with as many spare zeros.
enum { kAhead = 64 };
#define PREFETCH(cell) __builtin_prefetch(&(cell), 0, 2)

static inline _Noreturn void fail(int code, const char* format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(code);
}

// Zeroed memory, kept until the program ends.
static inline void* allocate(size_t bytes, bool huge_pages) {
  const size_t page = huge_pages ? 2 << 20 : 4096;
  bytes = (bytes / page + 1) * page;
  char* memory = aligned_alloc(page, bytes);
  if (!memory) fail(1, "out of memory");
  madvise(memory, bytes, huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#pragma omp parallel for
  for (size_t at = 0; at < bytes; at += page) memset(memory + at, 0, page);
  return memory;
}

static inline void set_real(void* array, bool single, long i, double value) {
  if (single) {
    ((float*)array)[i] = (float)value;
  } else {
    ((double*)array)[i] = value;
  }
}

static inline double sum_of_squares(const void* array, bool single, long n) {
  double sum = 0;
  for (long i = 0; i < n; ++i) {
    const double value = single ? ((const float*)array)[i] : ((const double*)array)[i];
    sum += value * value;
  }
  return sum;
}

// A linear congruential generator, with Knuth's constants.
static inline long random_below(uint64_t* state, long bound) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (long)((*state >> 32) * (uint64_t)bound >> 32);
}

static inline long* shuffled(long n, uint64_t seed) {
  long* order = allocate(n * sizeof(long), false);
  for (long i = 0; i < n; ++i) {
    const long j = random_below(&seed, i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  return order;
}

struct List {
  const void* indices;
  int index_bytes;
  long rows, columns;
};

static inline void* copy_as_indices(const long* values, long n, int index_bytes, bool huge_pages) {
  void* indices = allocate((n + kAhead) * index_bytes, huge_pages);
  for (long i = 0; i < n; ++i) {
    if (index_bytes == 4) {
      ((int32_t*)indices)[i] = (int32_t)values[i];
    } else {
      ((int64_t*)indices)[i] = values[i];
    }
  }
  return indices;
}

static inline void save_npy(const char* path, struct List list) {
  char columns[24] = "", header[118];
  if (list.columns > 1) snprintf(columns, sizeof columns, " %ld", list.columns);
  snprintf(header, sizeof header, "{'descr': '<i%d', 'fortran_order': False, 'shape': (%ld,%s), }",
           list.index_bytes, list.rows, columns);
  FILE* file = fopen(path, "wb");
  if (!file) fail(2, "%s: %s", path, strerror(errno));
  fwrite("\x93NUMPY\x01\x00\x76\x00", 1, 10, file);  // version 1.0, and 118 bytes of header
  fprintf(file, "%-117s\n", header);
  fwrite(list.indices, list.index_bytes, list.rows * list.columns, file);
  if (ferror(file) || fclose(file) != 0) fail(1, "%s: %s", path, strerror(errno));
}
