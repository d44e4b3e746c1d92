#pragma once

#include "tracer/runtime/log_writer.hpp"

// The tables of sites, and of each thread's logs.
namespace spatter::tracer::format {

constexpr Word kBuckets = 1 << 14;

// Inline, so that the linker keeps one, not one for each object file.
#pragma GCC visibility push(hidden)
inline Site* sites[kBuckets];

struct Thread {
  Range stack;
  Timeline timeline;
  bool skipping;
  bool in_use;
  Word id, skipped;
  Thread* next;
  Log* logs[kBuckets];  ///< of logs with one key, that of the current phase comes first
};
#pragma GCC visibility pop

namespace {

constexpr Range kEverywhere = {0, ~Word{0}};

constexpr Word bucket_of(Word key) { return (key >> 4) % kBuckets; }

Module* module;

Site* find_site(Word key, Word phase, Word size, Kind kind) {
  Site*& bucket = sites[bucket_of(key)];
  Site* first = __atomic_load_n(&bucket, __ATOMIC_ACQUIRE);
  Site* made = nullptr;
  do {
    for (Site* site = first; site != nullptr; site = site->next_in_bucket) {
      if (site->key == key && site->phase == phase) return site;
    }
    if (made == nullptr) made = allocate<Site>();
    if (made == nullptr) return nullptr;
    made->key = key, made->phase = phase, made->size = size, made->kind = kind;
    made->next_in_bucket = first;
  } while (!__atomic_compare_exchange_n(&bucket, &first, made, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE));
  push(module->sites, made->next, offset_of(made));
  return made;
}

// Null if there is no room. Its window is empty.
Log* add_log(Thread& thread, Word key, Word phase, Word size, Kind kind) {
  Site* site = header->lost == 0 ? find_site(key, phase, size, kind) : nullptr;
  Log* log = site != nullptr ? allocate<Log>() : nullptr;
  if (log == nullptr) {
    header->lost = 1;
    return nullptr;
  }
  log->key = key, log->site = site, log->thread = thread.id;
  log->next_of_thread = thread.timeline.logs;
  thread.timeline.logs = log;
  push(site->logs, log->next, offset_of(log));
  push(thread.logs[bucket_of(key)], log->next_in_bucket, log);
  return log;
}

}  // namespace
}  // namespace spatter::tracer::format
