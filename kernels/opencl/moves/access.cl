// What the timed kernels share. The host defines GATHERS, SCATTERS, NESTED and ONE_LIST as 0 or 1,
// OPERATION, the types REAL (of REAL_BYTES), BITS (an integer as wide) and INDEX, ON_HOST, and
// NVIDIA_SM (the major compute capability, or 0).
#define ASSIGN 1
#define ADD 2
#define ATOMIC_ADD 3
#define EXCHANGE 4

#if REAL_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if OPERATION == ATOMIC_ADD || OPERATION == EXCHANGE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#define ATOMIC(name) atom_##name
#else
#define ATOMIC(name) atomic_##name
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define AS(type, value) JOIN(as_, type)(value)
#define INLINE static inline __attribute__((always_inline))

#ifndef __has_builtin
#define __has_builtin(name) 0
#endif
#if __has_builtin(__builtin_nontemporal_store) && OPERATION == ASSIGN
#define CAN_STREAM 1
#endif
// OpenCL's own prefetch() does nothing on PoCL, and cannot name a cache.
#if __has_builtin(__builtin_prefetch) && ON_HOST && !NESTED && (GATHERS || SCATTERS)
#define CAN_PREFETCH 1
#endif

// The device's own atomic add of reals, where the compiler offers it.
#if OPERATION != ATOMIC_ADD
#elif REAL_BYTES == 8 ? defined(__opencl_c_ext_fp64_global_atomic_add) \
                      : defined(__opencl_c_ext_fp32_global_atomic_add)
#define NATIVE_ADD(cell, value)                                                \
  atomic_fetch_add_explicit((volatile global JOIN(atomic_, REAL)*)cell, value, \
                            memory_order_relaxed, memory_scope_device)
#elif REAL_BYTES == 8 && NVIDIA_SM >= 6
#define NATIVE_ADD(cell, value) \
  __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"(cell), "d"(value) : "memory")
#elif REAL_BYTES == 4 && NVIDIA_SM >= 2
#define NATIVE_ADD(cell, value) \
  __asm__ volatile("red.global.add.f32 [%0], %1;" ::"l"(cell), "f"(value) : "memory")
#elif REAL_BYTES == 8 && defined(__AMDGCN__) &&               \
    __has_builtin(__builtin_amdgcn_global_atomic_fadd_f64) && \
    (defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__))
#define NATIVE_ADD(cell, value) __builtin_amdgcn_global_atomic_fadd_f64(cell, value)
#elif REAL_BYTES == 4 && defined(__AMDGCN__) &&               \
    __has_builtin(__builtin_amdgcn_global_atomic_fadd_f32) && \
    (defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__))
#define NATIVE_ADD(cell, value) __builtin_amdgcn_global_atomic_fadd_f32(cell, value)
#endif
#ifdef NATIVE_ADD
kernel void has_native_add(void) {}
#endif

// Into the L2, where a CPU has most misses in flight.
INLINE void fetch(global const REAL* array, long position) {
#ifdef CAN_PREFETCH
  __builtin_prefetch((const void*)((ulong)array + sizeof(REAL) * position), 0, 2);
#endif
}

INLINE void put(global REAL* cell, REAL value, bool streams) {
#if OPERATION == ASSIGN
#ifdef CAN_STREAM
  if (streams) {
    __builtin_nontemporal_store(AS(BITS, value), (global BITS*)cell);
    return;
  }
#endif
  *cell = value;
#elif OPERATION == ADD
  *cell += value;
#elif defined(NATIVE_ADD)
  NATIVE_ADD(cell, value);
#elif OPERATION == ATOMIC_ADD
  volatile global BITS* bits = (volatile global BITS*)cell;
  BITS seen = ATOMIC(add)(bits, (BITS)0);
  for (BITS expected = ~seen; seen != expected;) {
    expected = seen;
    seen = ATOMIC(cmpxchg)(bits, expected, AS(BITS, AS(REAL, expected) + value));
  }
#elif OPERATION == EXCHANGE
  ATOMIC(xchg)((volatile global BITS*)cell, AS(BITS, value));
#else
#error "the kernels do not know this operation"
#endif
}

typedef struct {
  global const INDEX* gather;
  global const INDEX* scatter;
  global const INDEX* inner;
} Lists;

// Each array is a buffer and the element at which it starts.
#define LIST_PARAMETERS                                                                     \
  global const INDEX *gather, long gather_at, global const INDEX *scatter, long scatter_at, \
      global const INDEX *inner, long inner_at, long length
#define LISTS \
  { gather + gather_at, scatter + scatter_at, inner + inner_at }

INLINE long source_of(Lists lists, long j) {
  return GATHERS ? lists.gather[NESTED ? lists.inner[j] : j] : j;
}
// `from` is source_of() the same j.
INLINE long target_of(Lists lists, long j, long from) {
  return ONE_LIST ? from : SCATTERS ? lists.scatter[NESTED ? lists.inner[j] : j] : j;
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
#define REPEAT_PARAMETERS                                                              \
  global const long *source_table, long4 source_walk, global const long *target_table, \
      long4 target_walk, long count, long workers, long chunk, long sharers, long pitch
