// Single elements; it follows access.cl. The host also defines VEC, and LANES, the part of VEC that
// one vector type holds.
#if LANES == 1
#define VECTOR(type) type
#define VLOAD(from) (*(from))
#define VSTORE(value, to) (*(to) = (value))
#else
#define VECTOR(type) JOIN(type, LANES)
#define VLOAD(from) JOIN(vload, LANES)(0, from)
#define VSTORE(value, to) JOIN(vstore, LANES)(value, 0, to)
#endif
#define BATCH (VEC < 16 ? VEC : 16)

typedef struct {
  global REAL* target;
  global const REAL* source;
  Lists lists;
} Operands;

#define OPERAND_PARAMETERS \
  global REAL *target, long target_at, global const REAL *source, long source_at, LIST_PARAMETERS
#define OPERANDS \
  { target + target_at, source + source_at, LISTS }

INLINE void move_one(Operands o, long j) {
  const long from = source_of(o.lists, j);
  put(o.target + target_of(o.lists, j, from), o.source[from], false);
}

INLINE void load_indices(global const INDEX* list, global const INDEX* inner, long j,
                         INDEX* indices) {
  VSTORE(VLOAD((NESTED ? inner : list) + j), indices);
#pragma unroll
  for (int k = 0; k < LANES * NESTED; ++k) indices[k] = list[indices[k]];
}

// LANES neighbours, with vector types for the lists and the dense arrays.
INLINE void move_vector(Operands o, long j, bool streams) {
  INDEX indices[LANES];
  REAL values[LANES];
#if GATHERS
  load_indices(o.lists.gather, o.lists.inner, j, indices);
#pragma unroll
  for (int k = 0; k < LANES; ++k) values[k] = o.source[indices[k]];
#else
  VSTORE(VLOAD(o.source + j), values);
#endif
#if SCATTERS
  if (!ONE_LIST) load_indices(o.lists.scatter, o.lists.inner, j, indices);
#pragma unroll
  for (int k = 0; k < LANES; ++k) put(o.target + indices[k], values[k], streams);
#else
#ifdef CAN_STREAM
  if (streams) {
    __builtin_nontemporal_store(VLOAD(values), (global VECTOR(REAL)*)(o.target + j));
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
    for (int done = 0; done < VEC; done += LANES) move_vector(o, j + done, streams);
  } else {
    for (; j < length; ++j) move_one(o, j);
  }
}

// A CPU runs one work item after another, so an item can prefetch for the one `ahead` accesses on.
INLINE void move_list(Operands o, long length, bool streams, long ahead) {
  const long j = (long)get_global_id(0) * VEC;
  if (ahead > 0 && j + ahead + VEC <= length) {
#pragma unroll 16
    for (int k = 0; k < VEC; ++k) {
      const long from = source_of(o.lists, j + ahead + k);
      if (GATHERS) fetch(o.source, from);
      if (SCATTERS && !streams) fetch(o.target, target_of(o.lists, j + ahead + k, from));
    }
  }
  move_item(o, j, length, streams);
}

kernel void list_plain(OPERAND_PARAMETERS) {
  const Operands o = OPERANDS;
  move_list(o, length, false, 0);
}

#ifdef CAN_STREAM
kernel void list_stream(OPERAND_PARAMETERS) {
  const Operands o = OPERANDS;
  move_list(o, length, true, 0);
}
#endif

#ifdef CAN_PREFETCH
kernel void list_prefetch(OPERAND_PARAMETERS, long ahead) {
  const Operands o = OPERANDS;
  move_list(o, length, false, ahead);
}
#if defined(CAN_STREAM) && GATHERS
kernel void list_stream_prefetch(OPERAND_PARAMETERS, long ahead) {
  const Operands o = OPERANDS;
  move_list(o, length, true, ahead);
}
#endif
#endif

// Neighbouring work items move neighbouring elements, with a batch of loads before its stores.
kernel void list_coalesced(OPERAND_PARAMETERS) {
  const Operands o = OPERANDS;
  const long items = get_local_size(0);
  long j = (long)get_group_id(0) * items * VEC + get_local_id(0);
  int left = VEC;
  for (; left > 0 && j + (BATCH - 1) * items < length; left -= BATCH, j += BATCH * items) {
    long to[BATCH];
    REAL values[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; ++k) {
      const long from = source_of(o.lists, j + k * items);
      to[k] = target_of(o.lists, j + k * items, from);
      values[k] = o.source[from];
    }
#pragma unroll
    for (int k = 0; k < BATCH; ++k) put(o.target + to[k], values[k], false);
  }
  for (; left > 0 && j < length; --left, j += items) move_one(o, j);
}

kernel void replay_plain(OPERAND_PARAMETERS, REPEAT_PARAMETERS) {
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
kernel void replay_coalesced(OPERAND_PARAMETERS, REPEAT_PARAMETERS) {
  const long worker = get_global_id(0) / length;
  const long j = get_global_id(0) - worker * length;
  if (worker >= workers) return;
  Operands o = OPERANDS;
  const long index = source_of(o.lists, j);
  o.source += index;
  o.target += target_of(o.lists, j, index) + (SCATTERS ? 0 : worker / sharers * pitch);
  Cursor from = cursor_at(GATHERS, source_table, source_walk, worker, workers);
  Cursor to = cursor_at(SCATTERS, target_table, target_walk, worker, workers);
  long repeat = worker;
  for (; repeat + (VEC - 1) * workers < count; repeat += VEC * workers) {
    for (int done = 0; done < VEC; done += BATCH) {
      REAL values[BATCH];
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
