// One kernel and shape as one would write it by hand: 16 indices at a time, field by field, with
// every size known when compiling. It is timed with and without a prefetch 64 indices ahead, and
// with and without streaming stores (x86 only). scripts/peers holds `tuned` against the best.
//   gcc -O3 -march=native -fopenmp -DREAL=float -DINDEX=int32_t -DFIELDS=3 -DWIDTH=2 -DGATHERS=1
//       shape_loop.c -o shape_loop && ./shape_loop 1048576 shuffled 2
#include <omp.h>

#include "support.h"
#ifdef __x86_64__
#include <immintrin.h>
#endif

#ifndef GATHERS
#define GATHERS 0
#endif
#ifndef SCATTERS
#define SCATTERS 0
#endif
#ifndef ADDS
#define ADDS 0
#endif
#ifndef BAG
#define BAG 1  // rows that are summed into one
#endif

enum {
  kTile = BAG < 16 ? 16 / BAG : 1,  // rows of the target
  kRowBytes = WIDTH * sizeof(REAL),
  kRounds = 4,
  kPasses = 2
};

struct Workset {
  REAL *source[FIELDS], *target[FIELDS];
  INDEX *gather, *scatter;
};

// Some CPUs move lines of zeros faster than others.
static REAL* new_array(long elements) {
  REAL* array = allocate(sizeof(REAL) * elements, true);
  for (long k = 0; k < elements; ++k) array[k] = k % 1021 + 1;
  return array;
}

static INDEX* new_list(long n, int shuffled) {
  INDEX* list = allocate(sizeof(INDEX) * (n + kAhead), true);
  for (long j = 0; j < n; ++j) {
    const long other = shuffled ? random() % (j + 1) : j;
    list[j] = list[other];
    list[other] = j;
  }
  return list;
}

static inline void prefetch_row(const REAL* row) {
  for (int at = 0; at < kRowBytes; at += 64) __builtin_prefetch((const char*)row + at);
  if (64 % kRowBytes != 0 && kRowBytes % 64 != 0) __builtin_prefetch(row + WIDTH - 1);
}

// With the widest store that divides `bytes`, which `to` is a multiple of.
static inline void stream(void* to, const void* from, const int bytes) {
#ifdef __AVX__
  if (bytes % 32 == 0) {
    for (int at = 0; at < bytes / 32; ++at)
      _mm256_stream_si256((__m256i*)to + at, _mm256_loadu_si256((const __m256i*)from + at));
    return;
  }
#endif
#ifdef __x86_64__
  const int each = bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4;
  for (int at = 0; at < bytes; at += each) {
    void* const place = (char*)to + at;
    const void* const value = (const char*)from + at;
    long long word = 0;
    if (each < 16) memcpy(&word, value, each);
    if (each == 16) _mm_stream_si128(place, _mm_loadu_si128(value));
    if (each == 8) _mm_stream_si64(place, word);
    if (each == 4) _mm_stream_si32(place, (int)word);
  }
#else
  memcpy(to, from, bytes);
#endif
}

static inline __attribute__((always_inline)) void move_tile(const struct Workset* w, long first,
                                                            int prefetches, int streams) {
  for (int field = 0; field < FIELDS; ++field) {
    const REAL* restrict const source = w->source[field];
    REAL* restrict const target = w->target[field];
    REAL tile[kTile][WIDTH];
    for (int t = 0; t < kTile; ++t) {
      const long to = SCATTERS ? w->scatter[first + t] : first + t;
      REAL row[WIDTH];
      for (int k = 0; k < WIDTH; ++k) row[k] = ADDS ? target[to * WIDTH + k] : 0;
      for (long j = (first + t) * BAG; j < (first + t + 1) * BAG; ++j) {
        if (prefetches && GATHERS) prefetch_row(source + (long)w->gather[j + kAhead] * WIDTH);
        if (prefetches && SCATTERS && !streams)
          prefetch_row(target + (long)w->scatter[j + kAhead] * WIDTH);
        const REAL* const from = source + (GATHERS ? w->gather[j] : j) * WIDTH;
        for (int k = 0; k < WIDTH; ++k) row[k] = ADDS || BAG > 1 ? row[k] + from[k] : from[k];
      }
      if (streams && SCATTERS) {
        stream(target + to * WIDTH, row, kRowBytes);
      } else {
        memcpy(streams ? tile[t] : target + to * WIDTH, row, kRowBytes);
      }
    }
    if (streams && !SCATTERS) stream(target + first * WIDTH, tile, sizeof tile);
  }
}

#define PASS(name, prefetches, streams)                                              \
  static void name(const struct Workset* w, long rows) {                             \
    _Pragma("omp parallel for") for (long first = 0; first < rows; first += kTile) { \
      move_tile(w, first, prefetches, streams);                                      \
    }                                                                                \
  }

PASS(simple, 0, 0)
PASS(prefetching, 1, 0)
PASS(streaming, 0, 1)
PASS(both, 1, 1)

int main(int argc, char** argv) {
  const long n = argc == 4 ? atol(argv[1]) : 0;
  const int worksets = argc == 4 ? atoi(argv[3]) : 0;
  if (n < 1 || n % (kTile * BAG) != 0 || worksets < 1) {
    fprintf(stderr, "usage: shape_loop INDICES ordered|shuffled WORKSETS; %d divides INDICES\n",
            kTile * BAG);
    return 2;
  }
  const int shuffled = strcmp(argv[2], "shuffled") == 0;
  struct Workset w[worksets];
  for (int k = 0; k < worksets; ++k) {
    for (int field = 0; field < FIELDS; ++field) {
      w[k].source[field] = new_array(n * WIDTH);
      w[k].target[field] = new_array(n / BAG * WIDTH);
    }
    w[k].gather = GATHERS ? new_list(n, shuffled) : NULL;
    w[k].scatter = SCATTERS ? new_list(n, shuffled) : NULL;
  }

  // The variants take turns. A turn's first pass meets what the turn before left in the cache, and
  // is not timed.
  void (*const pass[])(const struct Workset*, long) = {simple, prefetching, streaming, both};
  const char* const names[] = {"simple", "prefetch", "stream", "stream-prefetch"};
  const int variants = ADDS ? 2 : 4;
  double seconds[4] = {0};
  int made = 0;
  for (int round = 0; round < kRounds; ++round) {
    for (int variant = 0; variant < variants; ++variant) {
      pass[variant](&w[made++ % worksets], n / BAG);
      const double start = omp_get_wtime();
      for (int k = 0; k < kPasses; ++k) pass[variant](&w[made++ % worksets], n / BAG);
      seconds[variant] += omp_get_wtime() - start;
    }
  }
  for (int variant = 0; variant < variants; ++variant)
    printf("%s %.9f s\n", names[variant], seconds[variant] / (kRounds * kPasses));
  return 0;
}
