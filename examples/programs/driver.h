// The command line and the timing that the three programs share.
#pragma once

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum Change {
  kSort = 1 << 0,
  kRenumber = 1 << 1,
  kAos = 1 << 2,
  kF32 = 1 << 3,
  kI32 = 1 << 4,
  kHugePages = 1 << 5,
  kPrefetch = 1 << 6,
  kPrivate = 1 << 7,
};
static const char* const kChangeNames[] = {"sort", "renumber",   "aos",      "f32",
                                           "i32",  "huge-pages", "prefetch", "private"};
enum { kChanges = 8, kMostVariants = 32, kMostRounds = 1000 };

// A variant is the program's data after some changes. Each has the same answer.
struct Program {
  unsigned changes;  // those that apply
  void* (*prepare)(long accesses, unsigned changes);
  void (*sweep)(const void* variant);
  double (*answer)(const void* variant);
  struct List (*list)(const void* variant);
};

struct Options {
  long accesses, rounds;
  const char* save;
  int variants;
  unsigned changes[kMostVariants];
  const char* names[kMostVariants];
};

static void print_help(const char* name, unsigned changes) {
  printf("Examples:\n  %s all\n  %s sort renumber+f32 --rounds=21\n  %s --save=list.npy\n\n", name,
         name, name);
  printf("Times the loop as given, and each change named, in alternating rounds.\nChanges:");
  for (int c = 0; c < kChanges; ++c) {
    if (changes >> c & 1) printf(" %s", kChangeNames[c]);
  }
  printf(
      "\n  A+B            both changes together\n"
      "  all            each change by itself\n"
      "  --accesses=N   about this many indices (4194304)\n"
      "  --rounds=N     rounds to take the medians of (11)\n"
      "  --save=FILE    write the index list as .npy, and time nothing\n");
}

static long parse_number(const char* word, long least, long most) {
  char* end;
  const long value = strtol(strchr(word, '=') + 1, &end, 10);
  if (*end != '\0' || value < least || value > most)
    fail(2, "%s: expected a whole number from %ld to %ld", word, least, most);
  return value;
}

static unsigned parse_changes(const char* word, unsigned allowed) {
  unsigned changes = 0;
  for (const char* part = word;; ++part) {
    const size_t length = strcspn(part, "+");
    unsigned found = 0;
    for (int c = 0; c < kChanges; ++c) {
      if (strlen(kChangeNames[c]) == length && strncmp(part, kChangeNames[c], length) == 0)
        found = 1u << c;
    }
    if (!(found & allowed)) fail(2, "%s: not an option or a change of this loop; see --help", word);
    changes |= found;
    part += length;
    if (*part == '\0') return changes;
  }
}

static void add_variant(struct Options* options, const char* name, unsigned changes) {
  if (options->variants == kMostVariants) fail(2, "more than %d changes", kMostVariants - 1);
  options->names[options->variants] = name;
  options->changes[options->variants++] = changes;
}

static struct Options parse_options(int argc, char** argv, unsigned allowed) {
  struct Options options = {.accesses = 1 << 22, .rounds = 11};
  add_variant(&options, "as-given", 0);
  for (int i = 1; i < argc; ++i) {
    const char* word = argv[i];
    if (strcmp(word, "--help") == 0) {
      print_help(argv[0], allowed);
      exit(0);
    } else if (strncmp(word, "--accesses=", 11) == 0) {
      options.accesses = parse_number(word, 100, 1 << 30);
    } else if (strncmp(word, "--rounds=", 9) == 0) {
      options.rounds = parse_number(word, 1, kMostRounds);
    } else if (strncmp(word, "--save=", 7) == 0) {
      options.save = word + 7;
    } else if (strcmp(word, "all") == 0) {
      for (int c = 0; c < kChanges; ++c) {
        if (allowed >> c & 1) add_variant(&options, kChangeNames[c], 1u << c);
      }
    } else {
      add_variant(&options, word, parse_changes(word, allowed));
    }
  }
  return options;
}

static int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void print_row(const char* name, const double* seconds, const double* given, long rounds) {
  double times[kMostRounds], ratios[kMostRounds];
  for (long round = 0; round < rounds; ++round) {
    times[round] = seconds[round];
    ratios[round] = given[round] / seconds[round];
  }
  qsort(times, rounds, sizeof(double), by_value);
  qsort(ratios, rounds, sizeof(double), by_value);
  printf("%-32s %10.3f %9.2f %6.2f %6.2f\n", name, 1e3 * times[rounds / 2], ratios[rounds / 2],
         ratios[rounds / 4], ratios[rounds - 1 - rounds / 4]);
}

static int run_program(const struct Program* program, int argc, char** argv) {
  const struct Options options = parse_options(argc, argv, program->changes);
  if (options.save) {
    if (options.variants > 2) fail(2, "--save writes one list: name at most one change");
    const unsigned changes = options.changes[options.variants - 1];
    save_npy(options.save, program->list(program->prepare(options.accesses, changes)));
    return 0;
  }
  void* variants[kMostVariants] = {0};
  for (int v = 0; v < options.variants; ++v)
    variants[v] = program->prepare(options.accesses, options.changes[v]);

  static double seconds[kMostVariants][kMostRounds];
  for (long round = 0; round < options.rounds; ++round) {
    for (int turn = 0; turn < options.variants; ++turn) {
      const int v = (round + turn) % options.variants;
      program->sweep(variants[v]);  // The caches still hold the variant before.
      const double start = omp_get_wtime();
      program->sweep(variants[v]);
      seconds[v][round] = omp_get_wtime() - start;
    }
  }

  const double expected = program->answer(variants[0]);
  for (int v = 1; v < options.variants; ++v) {
    if (!(fabs(program->answer(variants[v]) - expected) <= 1e-9 * expected))
      fail(1, "%s changed the answer", options.names[v]);
  }
  const struct List list = program->list(variants[0]);
  printf("%ld indices, %d threads, medians of %ld rounds\n", list.rows * list.columns,
         omp_get_max_threads(), options.rounds);
  printf("%-32s %10s %9s %13s\n", "change", "ms", "speed-up", "quartiles");
  for (int v = 0; v < options.variants; ++v)
    print_row(options.names[v], seconds[v], seconds[0], options.rounds);
  return 0;
}
