// Sums of rows, as kernels/rows/form.hpp says; it follows moves/units.cl. The host also defines
// WEIGHTED and CHAINED as 0 or 1, BAG (0 where there are offsets), and SHARERS: the groups of LANES
// work items that take turns along a row. With OPERATION ATOMIC_ADD the tasks are pieces of rows,
// and otherwise rows, of which no more than `longest` terms are taken.
#if UNIT_WIDTH == 1
#define FIRST_OF(unit) unit
#else
#define FIRST_OF(unit) unit.s0
#endif

// A work group has at most this many items where rows are shared.
#define MOST_ITEMS 512

// Every item of the work group comes here as often. The first sharer gets the sum.
INLINE UNIT sum_over_sharers(UNIT own, int sharer, local UNIT* sums) {
  local UNIT* const mine = sums + get_local_id(0);
  for (int step = SHARERS / 2; step > 0; step /= 2) {
    *mine = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (sharer < step) own += mine[step * LANES];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return own;
}

// A worker has `groups` groups of SHARERS x LANES work items, and a group takes `tasks_each` tasks
// in a row. With PREFETCHES it looks `ahead` accesses on.
#if !PREFETCHES || defined(CAN_PREFETCH)
kernel void sums(ROW_PARAMETERS, global const REAL* values, long values_at,
                 global const INDEX* offsets, long offsets_at, global const long* pieces,
                 long pieces_at, long tasks, long groups, long tasks_each, long longest,
                 long ahead) {
  local UNIT shared[SHARERS > 1 ? MOST_ITEMS : 1];
  global const INDEX* const list = gather + gather_at;
  const int lane = get_global_id(0) % LANES;
  const int sharer = get_global_id(0) / LANES % SHARERS;
  const long group = get_global_id(0) / (LANES * SHARERS);
  const long worker = REPLAYS ? group / groups : 0;
  if (SHARERS == 1 && group >= workers * groups) return;
  const long first = (group - worker * groups) * tasks_each;
  const long turns = SHARERS > 1 ? 1 : min(tasks_each, tasks - first);
  EACH_REPEAT(worker) {
    for (int turn = 0; turn < FIELDS; turn += FIELDS_AT_ONCE) {
      for (long k = 0; k < turns; ++k) {
        const bool has_task = first + k < tasks;
        long row = first + k, begin = 0, end = 0;
        if (has_task && OPERATION == ATOMIC_ADD) {
          global const long* const piece = pieces + pieces_at + 3 * row;
          row = piece[0], begin = piece[1], end = piece[2];
        } else if (has_task) {
          begin = BAG > 0 ? row * BAG : offsets[offsets_at + row];
          end = BAG > 0 ? min(length, begin + BAG) : offsets[offsets_at + row + 1];
          end = begin + min(end - begin, longest);
        }
        EACH_FIELD {
          for (int unit = lane; unit - (SHARERS > 1 ? lane : 0) < UNITS; unit += LANES) {
            UNIT sum = 0;
            long wait = 0;
#pragma unroll 4
            for (long j = begin + sharer; j < (unit < UNITS ? end : 0); j += SHARERS) {
              if (PREFETCHES && unit == 0 && field == turn && j + ahead < length)
                fetch_rows(source, &sources, turn, source_row + list[j + ahead]);
              const UNIT term =
                  row_at(source + sources.at[field], source_row + list[j] + wait)[unit];
              sum += WEIGHTED ? values[values_at + j] * term : term;
              if (CHAINED) wait = AS(BITS, FIRST_OF(term)) < 0;
            }
            if (SHARERS > 1) sum = sum_over_sharers(sum, sharer, shared);
            if (has_task && sharer == 0 && unit < UNITS)
              put_unit(row_at(target + targets.at[field], target_row + row) + unit, sum);
          }
        }
      }
    }
  }
}
#endif
