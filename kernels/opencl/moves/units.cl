// Rows and fields; it follows access.cl. The host also defines WIDTH, FIELDS, UNIT_WIDTH (the
// elements that are accessed at once), LANES (the work items side by side across a row), and
// STREAMS, PREFETCHES and REPLAYS as 0 or 1.
#if UNIT_WIDTH == 1
#define UNIT REAL
#else
#define UNIT JOIN(REAL, UNIT_WIDTH)
#endif
#define UNITS (WIDTH / UNIT_WIDTH)

// On a CPU a tuned work item goes through its rows once for each field, so that its stores fill
// whole lines. Elsewhere it goes through them once, for all fields.
#define FIELDS_AT_ONCE (ON_HOST && (STREAMS || PREFETCHES) ? 1 : FIELDS)
#define EACH_FIELD _Pragma("unroll") for (int field = turn; field < turn + FIELDS_AT_ONCE; ++field)

// The element of a buffer at which each field starts.
typedef struct {
  long at[FIELDS];
} Starts;

INLINE global UNIT* row_at(global const REAL* array, long row) {
  return (global UNIT*)(array + row * WIDTH);
}

INLINE void put_unit(global UNIT* cells, UNIT values) {
#if UNIT_WIDTH == 1
  put(cells, values, STREAMS);
#elif defined(CAN_STREAM) && STREAMS
  __builtin_nontemporal_store(values, cells);
#elif OPERATION == ASSIGN
  *cells = values;
#elif OPERATION == ADD
  *cells += values;
#else
#error "this operation takes one element at a time"
#endif
}

INLINE void fetch_rows(global const REAL* buffer, const Starts* starts, int turn, long row) {
  EACH_FIELD {
    for (int k = 0; k < WIDTH; k += 64 / REAL_BYTES)
      fetch(buffer, starts->at[field] + row * WIDTH + k);
  }
}

#define ROW_PARAMETERS                                                                             \
  global REAL *target, Starts targets, global const REAL *source, Starts sources, LIST_PARAMETERS, \
      REPEAT_PARAMETERS

// The block after it runs for each of the worker's repeats, where `source_row` and `target_row` are
// the rows at which it starts.
#if REPLAYS
#define EACH_REPEAT(worker)                                                          \
  const long step = chunk > 1 ? 1 : workers;                                         \
  const long last = chunk > 1 ? min(count, (worker + 1) * chunk) : count;            \
  Cursor from = cursor_at(GATHERS, source_table, source_walk, worker * chunk, step); \
  Cursor to = cursor_at(SCATTERS, target_table, target_walk, worker * chunk, step);  \
  const long own_target = SCATTERS ? 0 : worker / sharers * pitch;                   \
  for (long repeat = worker * chunk, source_row, target_row;                         \
       repeat < last && (source_row = advance(GATHERS, &from),                       \
                        target_row = advance(SCATTERS, &to) + own_target, true);     \
       repeat += step)
#else
#define EACH_REPEAT(worker) const long source_row = 0, target_row = 0;
#endif
