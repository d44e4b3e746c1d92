// steps LENGTH STEPS [HOW]: a start-up scatter, then a gather in each time step. Prints the list
// of the first step, then copies standard input.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void start_up(int n, const int* list, double* s) {
  for (int i = 0; i < n; ++i) s[list[i]] = i;  // scatter
}

__attribute__((noinline)) void step(int n, const int* list, const double* s, double* t) {
  for (int i = 0; i < n; ++i) t[i] = s[list[i]];  // gather
}

int main(int argc, char** argv) {
  const int n = atoi(argv[1]), steps = atoi(argv[2]);
  const char* how = argc > 3 ? argv[3] : "";
  const char* rank = getenv("OMPI_COMM_WORLD_RANK");
  srand(rank ? 2 + atoi(rank) : 1);
  int* list = malloc(2 * n * sizeof(int));
  double *s = calloc(2 * n, sizeof(double)), *t = calloc(n, sizeof(double));
  for (int i = 0; i < n; ++i) {
    list[i] = !strcmp(how, "cycle")     ? i * 37 % 101
              : !strcmp(how, "sorted")  ? i / 2
              : !strcmp(how, "ordered") ? i
                                        : rand() % n;
    printf("%d ", list[i]);
  }
  for (int i = 0; i < n / 8; ++i) list[n + i] = i * 5 % n;  // a coarse level, for "levels"
  printf("\n");
  fflush(stdout);
  start_up(n, list, s);
  if (!strcmp(how, "fork") && fork() != 0) wait(NULL);

  for (int done = 0; done < steps; ++done) {
    if (!strcmp(how, "levels")) step(n / 8, list + n, t, s + n);
    step(n, list, s, t);
    if (!strcmp(how, "move") || (!strcmp(how, "ordered") && done == 2)) {
      for (int i = 0; i < n; ++i) list[i] = rand() % n;
    }
    if (!strcmp(how, "swap")) {
      double* old = s;
      s = t, t = old;
    }
  }
  if (!strcmp(how, "crash")) step(n, list, NULL, t);
  if (!strcmp(how, "kill")) raise(SIGKILL);
  if (!strcmp(how, "wait")) {
    fputs("waiting\n", stderr);
    pause();
  }
  if (!strcmp(how, "echo")) {
    for (int c; (c = getchar()) != EOF;) putchar(c);
    fputs("the end\n", stderr);
    return 7;
  }
  return 0;
}
