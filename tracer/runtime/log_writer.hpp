#pragma once

#include "tracer/log/format.hpp"

// Writes a site's accesses into the trace, and decides when it has seen enough of them.
// All is local to the object file, so that the linker cannot swap in a traced copy of a function.
// NOLINTBEGIN(performance-no-int-to-ptr): addresses are this code's data
namespace spatter::tracer::format {

/// One thread's logs, and the clock that orders their accesses.
struct Timeline {
  Word clock;
  Log* logs;
  /// Of the last two indices loaded: how far each is from the one before, and from one to come.
  struct {
    Word step, ahead;
  } indices[2];
};

namespace {

Header* header;

Offset offset_of(const void* record) {
  return reinterpret_cast<Word>(record) - reinterpret_cast<Word>(header);
}

template <class Record>
Record* record_at(Offset offset) {
  return reinterpret_cast<Record*>(reinterpret_cast<char*>(header) + offset);
}

// Zeroed, and in cache lines of its own.
template <class Record>
Record* allocate(Word bytes = sizeof(Record)) {
  bytes = (bytes + 63) / 64 * 64;
  const Word end = __atomic_add_fetch(&header->used, bytes, __ATOMIC_RELAXED);
  return end <= header->bytes ? record_at<Record>(end - bytes) : nullptr;
}

template <class Link>
void push(Link& list, Link& next, Link record) {
  next = __atomic_load_n(&list, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&list, &next, record, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
}

template <class Integer>
Word load(Word address) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = Integer;
  return *reinterpret_cast<const volatile Unaligned*>(address);
}

// Run::value. The bits of nearly any real number make an integer past these limits.
[[gnu::always_inline]] inline Word possible_index(Word address, Word size, Kind kind) {
  if (kind != Kind::kRead || size > 8 || (size & (size - 1)) != 0) {
    load<std::uint8_t>(address);
    return 0;
  }
  const Word value = size == 8   ? load<Word>(address)
                     : size == 4 ? load<std::uint32_t>(address)
                     : size == 2 ? load<std::uint16_t>(address)
                                 : load<std::uint8_t>(address);
  return value < (size == 8 ? Word{1} << 48 : 0x3000'0000) ? value + 1 : 0;
}

// No site may hold more than a sixteenth of what is free, so that one which starts late has room.
Chunk* add_chunk(Log& log, Chunk* last) {
  const Word bytes = last == nullptr ? 256 : (last->capacity + sizeof(Chunk)) * 2;
  const Word size = bytes < 65536 ? bytes : 65536;
  const Word held = __atomic_add_fetch(&log.site->bytes_held, size, __ATOMIC_RELAXED);
  const Word reserve = header->bytes / 64;  // for the records of sites still to come
  const Word used = __atomic_load_n(&header->used, __ATOMIC_RELAXED);
  Chunk* chunk = used + reserve + 16 * held <= header->bytes ? allocate<Chunk>(size) : nullptr;
  if (chunk == nullptr) return nullptr;
  chunk->capacity = size - sizeof(Chunk);
  (last == nullptr ? log.first_chunk : last->next) = log.last_chunk = offset_of(chunk);
  return chunk;
}

[[gnu::always_inline]] inline bool pack_run(Log& log) {
  if (log.runs_allowed == 0) {
    constexpr Word kBatch = 256;
    if (__atomic_fetch_add(&log.site->runs_granted, kBatch, __ATOMIC_RELAXED) >= header->most_runs)
      return false;
    log.runs_allowed = kBatch;
  }
  --log.runs_allowed;
  Chunk* chunk = log.last_chunk != 0 ? record_at<Chunk>(log.last_chunk) : nullptr;
  if (chunk == nullptr || chunk->used + kLongestPackedRun > chunk->capacity) {
    chunk = add_chunk(log, chunk);
    if (chunk == nullptr) return false;
  }
  char* const start = reinterpret_cast<char*>(chunk + 1) + chunk->used;
  char* end = start + 2;
  const auto put = [&end](Word number) {
    __builtin_memcpy(end, &number, sizeof number);
    const unsigned length = (71 - __builtin_clzll(number | 1)) / 8 - (number == 0 ? 1 : 0);
    end += length;
    return length;
  };
  const Run run = log.run;
  std::uint16_t lengths = put(run.count - 1);
  lengths |= put(run.step << 1 ^ -(run.step >> 63)) << 4;
  lengths |= put(run.gap) << 8;
  lengths |= put(run.value) << 12;
  __builtin_memcpy(start, &lengths, sizeof lengths);
  log.run.count = 0;
  __atomic_store_n(&chunk->used, chunk->used + (end - start), __ATOMIC_RELEASE);
  return true;
}

void stop(Log& log, State state) {
  log.state = state;
  log.kept_turns = log.turns;
}

// Particles move between steps, so their addresses never repeat, but those of their index list do.
// When a long list is read again, the irregular sites that ran beside it have had their sweep too.
void stop_followers(const Timeline& timeline, const Log& list) {
  if (list.index_changes < list.kept / 2) return;
  for (int k = 0; k < 10; ++k) {
    if (list.opening[k] >= list.opening[k + 1]) return;
  }
  for (Log* log = timeline.logs; log != &list; log = log->next_of_thread) {
    const bool beside = log->time + 256 > list.time && log->kept >= list.kept / 2;
    if (log->state == State::kLogging && beside && log->turns > log->kept / 2)
      stop(*log, State::kRepeated);
  }
}

// Whether the addresses have begun again. Sixteen of a window's stand for them all.
[[gnu::always_inline]] inline bool has_repeated(Log& log, Word address) {
  const Word position = log.kept++;
  if (position < kWindow) {
    if ((position & (position + 1)) == 0) log.opening[__builtin_ctzll(position + 1)] = address;
    return false;
  }
  if (log.matched != 0 && position - log.restart + 1 == Word{1} << log.matched)
    log.matched = address == log.opening[log.matched] ? log.matched + 1 : 0;
  if (log.matched == 0 && address == log.opening[0]) log.matched = 1, log.restart = position;
  return log.matched > kWindowBits;
}

// After the log has stopped, which is most of a run. The turns are estimated from short bursts.
[[gnu::always_inline]] inline void count_late_access(Log& log, Word address) {
  constexpr Word kPeriod = 1024, kBurst = 64;
  if (++log.count % kPeriod >= kBurst) [[likely]]
    return;
  const Word step = address - log.address;
  log.turns += step != log.step ? kPeriod / kBurst : 0;
  log.address = address;
  log.step = step;
}

// The hooks fill the CPU's instruction window, so a gather's misses no longer overlap. Prefetching
// from further down the list makes up for that. The list's own page is safe to read.
[[gnu::always_inline]] inline void prefetch_ahead(Timeline& timeline, const Log& log, Word size,
                                                  Word value) {
  for (const auto& index : timeline.indices) {
    if (log.step == index.step * size)
      __builtin_prefetch(reinterpret_cast<const void*>(log.address + index.ahead * size));
  }
  const Word later = log.address + 8 * log.step;
  if (value <= 1 || size < 4 || (log.address ^ (later + size - 1)) >= 4096 ||
      (log.address ^ later) >= 4096) {
    return;
  }
  const Word coming = size == 8 ? load<Word>(later) : load<std::uint32_t>(later);
  timeline.indices[1] = timeline.indices[0];
  timeline.indices[0] = {value - log.run.value, coming + 1 - value};
}

// What append() does in the midst of a long contiguous or strided loop, in far fewer instructions.
[[gnu::always_inline]] inline bool extend_run(Timeline& timeline, Log& log, Word address,
                                              Word value) {
  const Word now = timeline.clock + 1;
  if (address - log.address != log.step || now - log.time != log.run.gap ||
      value != log.run.value || log.kept < kWindow || log.matched != 0 ||
      address == log.opening[0]) {
    return false;
  }
  timeline.clock = log.time = now;
  log.address = address;
  ++log.count, ++log.run.count, ++log.kept;
  return true;
}

[[gnu::always_inline]] inline void append(Timeline& timeline, Log& log, Word address, Word size,
                                          Word value) {
  const Word step = address - log.address;
  ++log.count;
  log.turns += step != log.step ? 1 : 0;
  log.address = address, log.step = step;
  if (log.kept == 0 || address < log.lowest) log.lowest = address;
  if (address > log.highest) log.highest = address;
  if (size != log.site->size && log.site->size_varies == 0) log.site->size_varies = 1;
  const Word now = ++timeline.clock, gap = now - log.time;
  if (log.step == log.run.step && gap == log.run.gap && value == log.run.value) {
    ++log.run.count;
  } else {
    prefetch_ahead(timeline, log, size, value);
    if (log.kept == 0) {
      log.first_time = now;
    } else if (!pack_run(log)) {
      return stop(log, State::kFull);
    }
    log.index_changes += value != log.run.value && value != 0 ? 1 : 0;
    log.run = {1, log.step, gap, value};
  }
  log.time = now;
  if (has_repeated(log, address)) {
    stop(log, State::kRepeated);
    stop_followers(timeline, log);
  }
}

}  // namespace
}  // namespace spatter::tracer::format
// NOLINTEND(performance-no-int-to-ptr)
