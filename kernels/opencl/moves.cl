// The timed kernels. The host defines GATHERS, SCATTERS, NESTED, OPERATION (as in form.hpp), VEC,
// and WIDTH, the part of VEC that one vector type holds.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if OPERATION >= 2
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if WIDTH == 1
#define VECTOR(type) type
#define VLOAD(from) (*(from))
#define VSTORE(value, to) (*(to) = (value))
#else
#define VECTOR(type) JOIN(type, WIDTH)
#define VLOAD(from) JOIN(vload, WIDTH)(0, from)
#define VSTORE(value, to) JOIN(vstore, WIDTH)(value, 0, to)
#endif
#define BATCH (VEC < 16 ? VEC : 16)
#define INLINE static inline __attribute__((always_inline))

#ifndef __has_builtin
#define __has_builtin(name) 0
#endif
#if __has_builtin(__builtin_nontemporal_store) && OPERATION == 0
#define CAN_STREAM 1
#endif

typedef struct {
  global double* target;
  global const double* source;
  global const long* gather;
  global const long* scatter;
  global const long* inner;
} Operands;

// Each array is a buffer and the element at which it starts.
#define OPERAND_PARAMETERS                                                                    \
  global double *target, long target_at, global const double *source, long source_at,         \
      global const long *gather, long gather_at, global const long *scatter, long scatter_at, \
      global const long *inner, long inner_at, long length
#define OPERANDS                                                                      \
  {                                                                                   \
    target + target_at, source + source_at, gather + gather_at, scatter + scatter_at, \
        inner + inner_at                                                              \
  }

INLINE long source_of(Operands o, long j) {
  return GATHERS ? o.gather[NESTED ? o.inner[j] : j] : j;
}
INLINE long target_of(Operands o, long j) {
  return SCATTERS ? o.scatter[NESTED ? o.inner[j] : j] : j;
}

INLINE void put(global double* cell, double value, bool streams) {
#if OPERATION == 1
  *cell += value;
#elif OPERATION == 2
  volatile global long* bits = (volatile global long*)cell;
  long seen = atom_add(bits, 0L);
  for (long expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atom_cmpxchg(bits, expected, as_long(as_double(expected) + value));
  }
#elif OPERATION == 3
  atom_xchg((volatile global long*)cell, as_long(value));
#else
#ifdef CAN_STREAM
  if (streams) {
    __builtin_nontemporal_store(as_long(value), (global long*)cell);
    return;
  }
#endif
  *cell = value;
#endif
}

INLINE void load_indices(global const long* list, global const long* inner, long j, long* indices) {
  VSTORE(VLOAD((NESTED ? inner : list) + j), indices);
#pragma unroll
  for (int k = 0; k < WIDTH * NESTED; ++k) indices[k] = list[indices[k]];
}

// WIDTH neighbours, with vector types for the lists and the dense arrays.
INLINE void move_vector(Operands o, long j, bool streams) {
  long indices[WIDTH];
  double values[WIDTH];
#if GATHERS
  load_indices(o.gather, o.inner, j, indices);
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) values[k] = o.source[indices[k]];
#else
  VSTORE(VLOAD(o.source + j), values);
#endif
#if SCATTERS
  load_indices(o.scatter, o.inner, j, indices);
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) put(o.target + indices[k], values[k], streams);
#else
#ifdef CAN_STREAM
  if (streams) {
    __builtin_nontemporal_store(VLOAD(values), (global VECTOR(double)*)(o.target + j));
    return;
  }
#endif
  VSTORE(VLOAD(values), o.target + j);
#endif
}

// The work item at j: VEC neighbours, or as many as the list has left.
INLINE void move_item(Operands o, long j, long length, bool streams) {
  if (j + VEC <= length) {
#pragma unroll
    for (int done = 0; done < VEC; done += WIDTH) move_vector(o, j + done, streams);
  } else {
    for (; j < length; ++j) put(o.target + target_of(o, j), o.source[source_of(o, j)], false);
  }
}

kernel void list_plain(OPERAND_PARAMETERS) {
  const Operands o = OPERANDS;
  move_item(o, (long)get_global_id(0) * VEC, length, false);
}

#ifdef CAN_STREAM
kernel void list_stream(OPERAND_PARAMETERS) {
  const Operands o = OPERANDS;
  move_item(o, (long)get_global_id(0) * VEC, length, true);
}
#endif

// Neighbouring work items move neighbouring elements, with a batch of loads before its stores.
kernel void list_coalesced(OPERAND_PARAMETERS) {
  const Operands o = OPERANDS;
  const long items = get_local_size(0);
  long j = (long)get_group_id(0) * items * VEC + get_local_id(0);
  int left = VEC;
  for (; left > 0 && j + (BATCH - 1) * items < length; left -= BATCH, j += BATCH * items) {
    long to[BATCH];
    double values[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; ++k) {
      to[k] = target_of(o, j + k * items);
      values[k] = o.source[source_of(o, j + k * items)];
    }
#pragma unroll
    for (int k = 0; k < BATCH; ++k) put(o.target + to[k], values[k], false);
  }
  for (; left > 0 && j < length; --left, j += items) {
    put(o.target + target_of(o, j), o.source[source_of(o, j)], false);
  }
}

// The start of one repeat after another, `step` repeats apart, with no division. A dense side has
// a phase for each slot, and its `shift` is the length of a slot.
typedef struct {
  global const long* table;
  long period, shift, phase, origin, phase_step, origin_step;
} Cursor;

// `walk` is where the table starts, the period, the first base, and the shift.
INLINE Cursor cursor_at(bool indexed, global const long* table, long4 walk, long repeat,
                        long step) {
  const long period = walk.y, shift = walk.w;
  const long phase = repeat % period, phase_step = step % period;
  const Cursor c = {table + walk.x,
                    period,
                    shift,
                    phase,
                    walk.z + (indexed ? repeat / period : phase) * shift,
                    phase_step,
                    (indexed ? step / period : phase_step) * shift};
  return c;
}

INLINE long advance(bool indexed, Cursor* c) {
  long here = c->origin;
  c->origin += c->origin_step;
  if (c->period > 1) {
    if (indexed) here += c->table[c->phase];
    c->phase += c->phase_step;
    if (c->phase >= c->period) {
      c->phase -= c->period;
      c->origin += indexed ? c->shift : -c->period * c->shift;
    }
  }
  return here;
}

// The repeats are dealt out as Split describes. A worker either has one chunk, or chunks of one.
// The compiler cannot know that the arrays are distinct, so it keeps every repeat.
#define REPLAY_PARAMETERS                                                                       \
  OPERAND_PARAMETERS, global const long *source_table, long4 source_walk,                       \
      global const long *target_table, long4 target_walk, long count, long workers, long chunk, \
      long sharers, long pitch

kernel void replay_plain(REPLAY_PARAMETERS) {
  const long worker = get_global_id(0);
  if (worker >= workers) return;
  Operands base = OPERANDS;
  if (!SCATTERS) base.target += worker / sharers * pitch;
  const long step = chunk > 1 ? 1 : workers;
  const long end = chunk > 1 ? min(count, (worker + 1) * chunk) : count;
  Cursor from = cursor_at(GATHERS, source_table, source_walk, worker * chunk, step);
  Cursor to = cursor_at(SCATTERS, target_table, target_walk, worker * chunk, step);
  for (long repeat = worker * chunk; repeat < end; repeat += step) {
    Operands o = base;
    o.source += advance(GATHERS, &from);
    o.target += advance(SCATTERS, &to);
    for (long j = 0; j < length; j += VEC) move_item(o, j, length, false);
  }
}

// A work item keeps one index, and moves VEC repeats at a time.
kernel void replay_coalesced(REPLAY_PARAMETERS) {
  const long worker = get_global_id(0) / length;
  const long j = get_global_id(0) - worker * length;
  if (worker >= workers) return;
  Operands o = OPERANDS;
  o.source += source_of(o, j);
  o.target += target_of(o, j) + (SCATTERS ? 0 : worker / sharers * pitch);
  Cursor from = cursor_at(GATHERS, source_table, source_walk, worker, workers);
  Cursor to = cursor_at(SCATTERS, target_table, target_walk, worker, workers);
  long repeat = worker;
  for (; repeat + (VEC - 1) * workers < count; repeat += VEC * workers) {
    for (int done = 0; done < VEC; done += BATCH) {
      double values[BATCH];
#pragma unroll
      for (int k = 0; k < BATCH; ++k) values[k] = o.source[advance(GATHERS, &from)];
#pragma unroll
      for (int k = 0; k < BATCH; ++k) put(o.target + advance(SCATTERS, &to), values[k], false);
    }
  }
  for (; repeat < count; repeat += workers) {
    put(o.target + advance(SCATTERS, &to), o.source[advance(GATHERS, &from)], false);
  }
}
