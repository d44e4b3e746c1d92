// Two threads share a loop as a guided schedule may. The arguments are the thread that takes the
// second part in even time steps, the one that does so in odd steps, and how many iterations it
// has there. Prints the list.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 6000 };

int main(int argc, char** argv) {
  if (argc != 4) return 1;
  int* list = calloc(N, sizeof(int));
  double *s = calloc(N, sizeof(double)), *t = calloc(N, sizeof(double));
  for (int i = 0; i < N; ++i) printf("%d ", list[i] = rand() % N);
  for (int step = 0; step < 4; ++step) {
    const int second = atoi(argv[1 + step % 2]), cut = N - (step % 2 ? atoi(argv[3]) : N / 2);
#pragma omp parallel num_threads(2)
    for (int turn = 0; turn < 2; ++turn) {
      if (turn == omp_get_thread_num()) {
        const int end = turn == second ? N : cut;
        for (int i = turn == second ? cut : 0; i < end; ++i) t[list[i]] = 1;  // scatter
      }
#pragma omp barrier
    }
    double* old = s;
    s = t, t = old;
  }
  return 0;
}
