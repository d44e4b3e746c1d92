// A shuffled gather or scatter as one would write it by hand, with each prefetch hint and distance.
// scripts/peers holds `tuned` against the best of them.
//   gcc -O2 -fopenmp prefetch_loop.c -o prefetch_loop && ./prefetch_loop gather 8
#include <omp.h>

#include "support.h"

enum { kN = 1 << 22, kFarthest = 256, kPasses = 4, kHints = 3, kDistances = 4 };

struct Workset {
  double *dense, *sparse;
  int64_t* index;
};

// The hint must be a constant, so each has a copy of the loops.
#define TIME_PASS(name, prefetch)                                 \
  static double name(struct Workset w, int gathers, long ahead) { \
    const double start = omp_get_wtime();                         \
    if (gathers) {                                                \
      _Pragma("omp parallel for") for (long j = 0; j < kN; ++j) { \
        prefetch;                                                 \
        w.dense[j] = w.sparse[w.index[j]];                        \
      }                                                           \
    } else {                                                      \
      _Pragma("omp parallel for") for (long j = 0; j < kN; ++j) { \
        prefetch;                                                 \
        w.sparse[w.index[j]] = w.dense[j];                        \
      }                                                           \
    }                                                             \
    return omp_get_wtime() - start;                               \
  }

TIME_PASS(into_nta, __builtin_prefetch(&w.sparse[w.index[j + ahead]], 0, 0))
TIME_PASS(into_l2, __builtin_prefetch(&w.sparse[w.index[j + ahead]], 0, 2))
TIME_PASS(into_l1, __builtin_prefetch(&w.sparse[w.index[j + ahead]], 0, 3))
TIME_PASS(without, (void)ahead)

static double (*const time_pass[])(struct Workset, int, long) = {into_nta, into_l2, into_l1,
                                                                 without};

int main(int argc, char** argv) {
  const long stride = argc == 3 ? atol(argv[2]) : 0;
  if (stride < 1) {
    fputs("usage: prefetch_loop gather|scatter STRIDE\n", stderr);
    return 2;
  }
  // Two worksets where one would stay in the cache, as spatter_bench has.
  const int worksets = stride <= 2 ? 2 : 1;
  struct Workset w[2];
  for (int k = 0; k < worksets; ++k) {
    w[k] = (struct Workset){allocate(8L * kN, true), allocate(8L * kN * stride, true),
                            allocate(8L * (kN + kFarthest), true)};
    for (long j = 0; j < kN; ++j) {
      const long other = random() % (j + 1);
      w[k].index[j] = w[k].index[other];
      w[k].index[other] = j * stride;
    }
  }
  // The variants take turns. The last has no prefetch.
  enum { kVariants = kHints * kDistances + 1 };
  double seconds[kVariants] = {0};
  for (int pass = 0; pass < kPasses * kVariants; ++pass) {
    const int variant = pass % kVariants;
    seconds[variant] += time_pass[variant / kDistances](
        w[pass % worksets], strcmp(argv[1], "gather") == 0, kFarthest >> variant % kDistances);
  }
  const char* const hints[] = {"NTA", "L2", "L1", "none"};
  for (int variant = 0; variant < kVariants; ++variant) {
    printf("%s+%d %.0f MB/s\n", hints[variant / kDistances], kFarthest >> variant % kDistances,
           16e-6 * kN * kPasses / seconds[variant]);
  }
}
