// Moves rows and fields, for lists and replays alike; it follows units.cl. The host also defines
// IN_FLIGHT (the rows that a work item loads before it stores) and COUNTS, as 0 or 1.
//
// A worker has `groups` groups of LANES work items, and a group moves `rows_each` rows. Its row k
// is group x group_step + k x row_step. With PREFETCHES it looks `ahead` accesses on.
#if (!STREAMS || defined(CAN_STREAM)) && (!PREFETCHES || defined(CAN_PREFETCH))
kernel void rows(ROW_PARAMETERS, long groups, long rows_each, long group_step, long row_step,
                 long ahead) {
  const Lists lists = LISTS;
  const int lane = get_global_id(0) % LANES;
  const long group = get_global_id(0) / LANES;
  const long worker = REPLAYS ? group / groups : 0;
  if (group >= workers * groups) return;
  const long first = (group - worker * groups) * group_step;
  const long end = min(length, first + rows_each * row_step);
  EACH_REPEAT(worker) {
    for (int turn = 0; turn < FIELDS; turn += FIELDS_AT_ONCE) {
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
                COUNTS ? (UNIT)1 : row_at(source + sources.at[field], source_row + read[k])[unit];
            EACH_IN_FLIGHT put_unit(row_at(target + targets.at[field], written[k]) + unit,
                                    values[k]);
          }
        }
      }
    }
  }
}
#endif
