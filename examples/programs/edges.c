// Spring forces on a mesh: each edge gathers x, y and z of its two nodes, and adds a force to both.
//   gcc -O3 -fopenmp edges.c -o edges -lm && ./edges all
// The same accesses, after ./edges --save=edges.npy:
//   spatter_bench --deck=edges.npy --kernel=GSAdd --fields=3 --index=i32 --adds=atomic
#include "driver.h"
#include "reorder.h"

struct Mesh {
  unsigned changes;
  long nodes, edges;
  int32_t* ends;
  void *position[3], *force[3];  // with aos, three members of one array
  void* private_forces;          // 3 x nodes for each thread
};

static void add_forces(const struct Mesh* mesh) {
  const int32_t* ends = mesh->ends;
  const double *x = mesh->position[0], *y = mesh->position[1], *z = mesh->position[2];
  double *fx = mesh->force[0], *fy = mesh->force[1], *fz = mesh->force[2];
  const long edges = mesh->edges;
  const bool shared = omp_get_max_threads() > 1;
#pragma omp parallel for schedule(static)
  for (long e = 0; e < edges; ++e) {
    const int32_t a = ends[2 * e], b = ends[2 * e + 1];
    const double dx = x[a] - x[b], dy = y[a] - y[b], dz = z[a] - z[b];
    ADD(shared, fx[a], -dx);
    ADD(shared, fy[a], -dy);
    ADD(shared, fz[a], -dz);
    ADD(shared, fx[b], dx);
    ADD(shared, fy[b], dy);
    ADD(shared, fz[b], dz);
  }
}

// The same loop with the changes that touch its code. A node's values lie `step` apart.
#define CHANGED_LOOP(name, Real, step)                                                    \
  static void name(const struct Mesh* mesh) {                                             \
    const long nodes = mesh->nodes, edges = mesh->edges, threads = omp_get_max_threads(); \
    const long member = step == 3 ? 1 : nodes;                                            \
    const bool prefetch = mesh->changes & kPrefetch, own = mesh->changes & kPrivate;      \
    const bool shared = threads > 1 && !own;                                              \
    _Pragma("omp parallel") {                                                             \
      const int32_t* ends = mesh->ends;                                                   \
      const Real *x = mesh->position[0], *y = mesh->position[1], *z = mesh->position[2];  \
      Real *fx = mesh->force[0], *fy = mesh->force[1], *fz = mesh->force[2];              \
      Real* copies = mesh->private_forces;                                                \
      if (own) fx = copies + 3 * nodes * omp_get_thread_num();                            \
      if (own || step == 3) fy = fx + member, fz = fy + member;                           \
      if (step == 3) y = x + 1, z = x + 2;                                                \
      _Pragma("omp for schedule(static)") for (long e = 0; e < edges; ++e) {              \
        for (int end = 0; prefetch && end < 2; ++end) {                                   \
          const long soon = step * (long)ends[2 * e + end + kAhead];                      \
          PREFETCH(x[soon]), PREFETCH(y[soon]), PREFETCH(z[soon]);                        \
          PREFETCH(fx[soon]), PREFETCH(fy[soon]), PREFETCH(fz[soon]);                     \
        }                                                                                 \
        const long a = step * (long)ends[2 * e], b = step * (long)ends[2 * e + 1];        \
        const Real dx = x[a] - x[b], dy = y[a] - y[b], dz = z[a] - z[b];                  \
        ADD(shared, fx[a], -dx);                                                          \
        ADD(shared, fy[a], -dy);                                                          \
        ADD(shared, fz[a], -dz);                                                          \
        ADD(shared, fx[b], dx);                                                           \
        ADD(shared, fy[b], dy);                                                           \
        ADD(shared, fz[b], dz);                                                           \
      }                                                                                   \
      for (int axis = 0; own && axis < 3 / step; ++axis) {                                \
        Real* force = mesh->force[axis];                                                  \
        _Pragma("omp for schedule(static)") for (long i = 0; i < step * nodes; ++i) {     \
          for (long t = 0; t < threads; ++t) {                                            \
            force[i] += copies[(3 * t + axis) * nodes + i];                               \
            copies[(3 * t + axis) * nodes + i] = 0;                                       \
          }                                                                               \
        }                                                                                 \
      }                                                                                   \
    }                                                                                     \
  }
CHANGED_LOOP(soa_f64, double, 1)
CHANGED_LOOP(soa_f32, float, 1)
CHANGED_LOOP(aos_f64, double, 3)
CHANGED_LOOP(aos_f32, float, 3)

static void sweep(const void* variant) {
  const struct Mesh* mesh = variant;
  if (mesh->changes & kAos) {
    (mesh->changes & kF32 ? aos_f32 : aos_f64)(mesh);
  } else if (mesh->changes & (kF32 | kPrefetch | kPrivate)) {
    (mesh->changes & kF32 ? soa_f32 : soa_f64)(mesh);
  } else {
    add_forces(mesh);
  }
}

// A square grid whose nodes and edges come in no order, as a mesh generator may leave them.
static long* make_edges(long side, const long* node_at) {
  const long half = side * (side - 1);
  long* place = shuffled(2 * half, 2);
  long* ends = allocate(4 * half * sizeof(long), false);
  for (long e = 0; e < half; ++e) {
    const long along = e / side, across = e % side;
    ends[2 * place[e]] = node_at[along * side + across];
    ends[2 * place[e] + 1] = node_at[(along + 1) * side + across];
    ends[2 * place[half + e]] = node_at[across * side + along];
    ends[2 * place[half + e] + 1] = node_at[across * side + along + 1];
  }
  free(place);
  return ends;
}

static void* prepare(long accesses, unsigned changes) {
  const long side = lround(sqrt(accesses / 4.0)), nodes = side * side, edges = 2 * (nodes - side);
  long* node_at = shuffled(nodes, 1);
  long* ends = make_edges(side, node_at);
  if (changes & kRenumber) {
    long* number = renumber_mesh(ends, edges, 2, nodes);
    for (long i = 0; i < nodes; ++i) node_at[i] = number[node_at[i]];
    free(number);
  }
  if (changes & (kSort | kRenumber)) free(sort_rows(ends, edges, 2, nodes));

  const bool huge = changes & kHugePages, single = changes & kF32;
  const long size = single ? 4 : 8, step = changes & kAos ? 3 : 1;
  struct Mesh* mesh = allocate(sizeof *mesh, false);
  *mesh = (struct Mesh){.changes = changes, .nodes = nodes, .edges = edges};
  mesh->ends = copy_as_indices(ends, 2 * edges, 4, huge);
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_member = step == 3 && axis > 0;
    mesh->position[axis] =
        is_member ? (char*)mesh->position[0] + axis * size : allocate(step * nodes * size, huge);
    mesh->force[axis] =
        is_member ? (char*)mesh->force[0] + axis * size : allocate(step * nodes * size, huge);
    for (long i = 0; i < nodes; ++i) {
      const long value = axis == 0 ? i % side : axis == 1 ? i / side : i * i % 7;
      set_real(mesh->position[axis], single, step * node_at[i], value);
    }
  }
  if (changes & kPrivate)
    mesh->private_forces = allocate(3 * nodes * size * omp_get_max_threads(), huge);
  free(ends), free(node_at);
  return mesh;
}

static double answer(const void* variant) {
  const struct Mesh* mesh = variant;
  const long step = mesh->changes & kAos ? 3 : 1;
  double sum = 0;
  for (int axis = 0; axis < 3 / step; ++axis)
    sum += sum_of_squares(mesh->force[axis], mesh->changes & kF32, step * mesh->nodes);
  return sum;
}

static struct List list(const void* variant) {
  const struct Mesh* mesh = variant;
  return (struct List){mesh->ends, 4, mesh->edges, 2};
}

int main(int argc, char** argv) {
  const unsigned changes = kSort | kRenumber | kAos | kF32 | kHugePages | kPrefetch | kPrivate;
  return run_program(&(struct Program){changes, prepare, sweep, answer, list}, argc, argv);
}
