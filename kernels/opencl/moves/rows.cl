// Rows, fields and bags, for lists and replays alike; it follows access.cl. The host also defines
// WIDTH, FIELDS, BAG, UNIT_WIDTH (the elements that are accessed at once), LANES (the work items
// side by side across a row), IN_FLIGHT (the rows that each loads before it stores), and STREAMS,
// PREFETCHES and REPLAYS as 0 or 1.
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
#elif OPERATION == ASSIGN || OPERATION == SUM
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

// A worker has `groups` groups of LANES work items, and a group moves `rows_each` rows or bags. Its
// row k is group x group_step + k x row_step. With PREFETCHES it looks `ahead` accesses on.
#if (!STREAMS || defined(CAN_STREAM)) && (!PREFETCHES || defined(CAN_PREFETCH))
kernel void rows(global REAL* target, Starts targets, global const REAL* source, Starts sources,
                 LIST_PARAMETERS, REPEAT_PARAMETERS, long groups, long rows_each, long group_step,
                 long row_step, long ahead) {
  const Lists lists = LISTS;
  const int lane = get_global_id(0) % LANES;
  const long group = get_global_id(0) / LANES;
  const long worker = REPLAYS ? group / groups : 0;
  if (group >= workers * groups) return;
  const long first = (group - worker * groups) * group_step;
  const long end = min((length + BAG - 1) / BAG, first + rows_each * row_step);
#if REPLAYS
  const long step = chunk > 1 ? 1 : workers;
  const long last = chunk > 1 ? min(count, (worker + 1) * chunk) : count;
  Cursor from = cursor_at(GATHERS, source_table, source_walk, worker * chunk, step);
  Cursor to = cursor_at(SCATTERS, target_table, target_walk, worker * chunk, step);
  for (long repeat = worker * chunk; repeat < last; repeat += step) {
    const long source_row = advance(GATHERS, &from);
    const long target_row = advance(SCATTERS, &to) + (SCATTERS ? 0 : worker / sharers * pitch);
#else
  {
    const long source_row = 0;
    const long target_row = 0;
#endif
    for (int turn = 0; turn < FIELDS; turn += FIELDS_AT_ONCE) {
#if OPERATION == SUM
      for (long bag = first; bag < end; bag += row_step) {
        const long stop = min(length, (bag + 1) * BAG);
        for (long j = bag * BAG + ahead; PREFETCHES && j < min(length, stop + ahead); ++j)
          fetch_rows(source, &sources, turn, source_row + lists.gather[j]);
        EACH_FIELD {
          for (int unit = lane; unit < UNITS; unit += LANES) {
            UNIT sum = 0;
#pragma unroll 4
            for (long j = bag * BAG; j < stop; ++j)
              sum += row_at(source + sources.at[field], source_row + lists.gather[j])[unit];
            put_unit(row_at(target + targets.at[field], target_row + bag) + unit, sum);
          }
        }
      }
#else
      for (long j = first; j < end; j += IN_FLIGHT * row_step) {
        if (PREFETCHES && j + ahead < length) {
          const long later = source_of(lists, j + ahead);
          if (GATHERS) fetch_rows(source, &sources, turn, source_row + later);
          if (SCATTERS && !STREAMS)
            fetch_rows(target, &targets, turn, target_row + target_of(lists, j + ahead, later));
        }
        long read[IN_FLIGHT];
        long written[IN_FLIGHT];
#define EACH_IN_FLIGHT \
  _Pragma("unroll") for (int k = 0; k < IN_FLIGHT; ++k) if (k == 0 || j + k * row_step < end)
        EACH_IN_FLIGHT {
          read[k] = source_of(lists, j + k * row_step);
          written[k] = target_row + target_of(lists, j + k * row_step, read[k]);
        }
        EACH_FIELD {
          for (int unit = lane; unit < UNITS; unit += LANES) {
            UNIT values[IN_FLIGHT];
            EACH_IN_FLIGHT values[k] =
                row_at(source + sources.at[field], source_row + read[k])[unit];
            EACH_IN_FLIGHT put_unit(row_at(target + targets.at[field], written[k]) + unit,
                                    values[k]);
          }
        }
      }
#endif
    }
  }
}
#endif
