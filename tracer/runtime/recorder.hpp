#pragma once

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <cstring>
#include <ctime>

#include "tracer/runtime/log_writer.hpp"

// Finds the trace, and each thread's log of each site. Only hooks.cpp includes this file.
// NOLINTBEGIN(performance-no-int-to-ptr): addresses are this code's data
namespace spatter::tracer::format {

constexpr Word kBuckets = 1 << 14;

// Inline, so that the linker keeps one of each, not one for each object file. A library that is
// opened with dlopen gets only about a kilobyte for such thread-local variables.
#pragma GCC visibility push(hidden)
struct Thread;
inline Site* sites[kBuckets];
[[gnu::tls_model("initial-exec")]] inline thread_local Thread* this_thread;
// A signal handler, or a traced malloc, may call a hook from inside one.
[[gnu::tls_model("initial-exec")]] inline thread_local volatile bool busy;

struct Range {
  Word low, bytes;
  [[gnu::always_inline]] bool holds(Word address) const { return address - low < bytes; }
};

struct Thread {
  Range stack;
  Timeline timeline;
  bool skipping;
  bool in_use;
  Word id, skipped;
  Thread* next;
  Log* logs[kBuckets];
};
#pragma GCC visibility pop

namespace {

constexpr Word bucket_of(Word key) { return (key >> 3) % kBuckets; }

Module* module;
Range main_stack;
Thread* threads;
pthread_key_t thread_key;

Range stack_of_this_thread() {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t bytes = 0;
  if (main_stack.holds(reinterpret_cast<Word>(&attributes))) return main_stack;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  pthread_attr_getstack(&attributes, &low, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<Word>(low), bytes};
}

// A new thread goes on with the logs of one that ended, or starting threads would cost memory.
Thread* free_thread() {
  for (Thread* old = __atomic_load_n(&threads, __ATOMIC_ACQUIRE); old != nullptr; old = old->next) {
    if (!__atomic_exchange_n(&old->in_use, true, __ATOMIC_ACQUIRE)) return old;
  }
  void* memory =
      mmap(nullptr, sizeof(Thread), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto* thread = static_cast<Thread*>(memory);
  thread->skipping = header->skipped_accesses != 0 || header->start_nanoseconds != 0;
  thread->in_use = true;
  thread->id = syscall(SYS_gettid);
  push(threads, thread->next, thread);
  return thread;
}

void leave_thread(void* thread) {
  busy = true;  // for good: other destructors may still run
  this_thread = nullptr;
  __atomic_store_n(&static_cast<Thread*>(thread)->in_use, false, __ATOMIC_RELEASE);
}

bool start_up_is_over(Thread& thread) {
  constexpr Word kBatch = 256;
  if (++thread.skipped % kBatch != 0) return false;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return __atomic_add_fetch(&module->skipped, kBatch, __ATOMIC_RELAXED) >=
             header->skipped_accesses &&
         now.tv_sec * Word{1'000'000'000} + now.tv_nsec >= header->start_nanoseconds;
}

void note_callers(Site& site) {
  struct Walk {
    Site& site;
    int found;
  } walk{site, -1};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [walked, found] = *static_cast<Walk*>(data);
        const Word address = _Unwind_GetIP(frame);
        if (found >= 0) walked.callers[found] = address;
        if (found >= 0 || address == walked.key / 2) ++found;
        return found < kMostCallers ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

Site* find_site(Word key, Word size, Kind kind) {
  Site*& bucket = sites[bucket_of(key)];
  Site* first = __atomic_load_n(&bucket, __ATOMIC_ACQUIRE);
  Site* made = nullptr;
  do {
    for (Site* site = first; site != nullptr; site = site->next_in_bucket) {
      if (site->key == key) return site;
    }
    if (made == nullptr) made = allocate<Site>();
    if (made == nullptr) return nullptr;
    made->key = key, made->size = size, made->kind = kind, made->next_in_bucket = first;
  } while (!__atomic_compare_exchange_n(&bucket, &first, made, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE));
  note_callers(*made);
  push(module->sites, made->next, offset_of(made));
  return made;
}

bool add_log(Thread& thread, Word key, Word size, Kind kind) {
  Site* site = header->lost == 0 ? find_site(key, size, kind) : nullptr;
  Log* log = site != nullptr ? allocate<Log>() : nullptr;
  if (log == nullptr) {
    header->lost = 1;
    return false;
  }
  log->key = key, log->site = site, log->thread = thread.id;
  log->next_of_thread = thread.timeline.logs;
  thread.timeline.logs = log;
  push(site->logs, log->next, offset_of(log));
  push(thread.logs[bucket_of(key)], log->next_in_bucket, log);
  return true;
}

void record_first(Word address, Word size, Kind kind, Word key);

[[gnu::noinline]] void finish_in_log(Word address, Word size, Word value, Log& log) {
  append(this_thread->timeline, log, address, size, value);
  busy = false;
}

[[gnu::always_inline]] inline void record_in_log(Thread& thread, Word address, Word size, Kind kind,
                                                 Log& log) {
  if (busy) return;
  // First, so that a wild address faults before it is in the log.
  const Word value = possible_index(address, size, kind);
  busy = true;
  if (!__builtin_constant_p(size) || !extend_run(thread.timeline, log, address, value))
    return finish_in_log(address, size, value, log);
  busy = false;
}

[[gnu::always_inline]] inline void record_by_key(Word address, Word size, Kind kind, Word key) {
  Thread* thread = this_thread;
  if (thread == nullptr) return module == nullptr ? void() : record_first(address, size, kind, key);
  if (thread->stack.holds(address)) return;
  Log* log = thread->logs[bucket_of(key)];
  while (log != nullptr && log->key != key) log = log->next_in_bucket;
  if (log != nullptr && log->state != State::kLogging) [[likely]]
    return count_late_access(*log, address);
  if (main_stack.holds(address)) return;
  if (log == nullptr) return record_first(address, size, kind, key);
  record_in_log(*thread, address, size, kind, *log);
}

// The first access of a thread, or its first at this site.
[[gnu::noinline]] void record_first(Word address, Word size, Kind kind, Word key) {
  if (busy) return;
  Thread* thread = this_thread;
  if (thread != nullptr && thread->skipping) {
    thread->skipping = !start_up_is_over(*thread);
    return;
  }
  busy = true;
  const int programs_errno = errno;
  bool ready = false;
  if (thread != nullptr) {
    ready = add_log(*thread, key, size, kind);
  } else if (Thread* fresh = free_thread()) {
    fresh->stack = stack_of_this_thread();
    pthread_setspecific(thread_key, fresh);
    this_thread = fresh;
    ready = true;
  }
  errno = programs_errno;
  busy = false;
  if (ready) record_by_key(address, size, kind, key);
}

[[gnu::always_inline]] inline void record(const volatile void* cell, Word size, Kind kind,
                                          void* return_address) {
  record_by_key(reinterpret_cast<Word>(cell), size, kind,
                key_of(reinterpret_cast<Word>(return_address), kind));
}

Header* open_trace() {
  const char* setting = std::getenv(kVariable);
  if (setting == nullptr) return nullptr;
  char* path = nullptr;
  const Word token = std::strtoull(setting, &path, 10);
  const int file = *path == ':' ? open(path + 1, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
  if (file < 0) return nullptr;
  Header start{};
  void* memory = MAP_FAILED;
  if (pread(file, &start, sizeof start, 0) == sizeof start && start.magic == kMagic &&
      start.token == token) {
    memory = mmap(nullptr, start.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, start.bytes, MADV_DONTDUMP);
  return static_cast<Header*>(memory);
}

bool is_wanted(int rank) {
  for (Word i = 0; i < header->rank_count; ++i) {
    if (header->ranks[i] == (rank < 0 ? 0 : rank)) return true;
  }
  return header->rank_count == 0;
}

int describe_if_ours(dl_phdr_info* info, std::size_t /*size*/, void* data) {
  auto& ours = *static_cast<Module*>(data);
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const auto& segment = info->dlpi_phdr[i];
    const Range range{info->dlpi_addr + segment.p_vaddr, segment.p_memsz};
    if (segment.p_type != PT_LOAD || !range.holds(reinterpret_cast<Word>(&module))) continue;
    ours.bias = info->dlpi_addr;
    const char* name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe";
    if (realpath(name, ours.path) == nullptr) ours.path[0] = '\0';
    return 1;
  }
  return 0;
}

// Without spatter_trace around the program, `module` stays null and every hook returns at once.
void attach() {
  header = open_trace();
  const int rank = launched_rank();
  Module* ours = header != nullptr && is_wanted(rank) ? allocate<Module>() : nullptr;
  if (ours == nullptr || pthread_key_create(&thread_key, leave_thread) != 0) return;
  ours->rank = rank;
  dl_iterate_phdr(describe_if_ours, ours);

  constexpr Word kLargestStack = Word{16} << 30;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  main_stack.bytes = limit.rlim_cur < kLargestStack ? limit.rlim_cur : kLargestStack;
  main_stack.low = getauxval(AT_EXECFN) - main_stack.bytes;  // that name lies at the very top

  // A forked child shares the trace, so it must not write to its parent's logs.
  pthread_atfork(nullptr, nullptr, [] { this_thread = threads = nullptr; });
  push(header->modules, ours->next, offset_of(ours));
  module = ours;
}

// After dlclose, a thread that ends must not call into this library.
[[gnu::destructor]] void detach() {
  if (module != nullptr) pthread_key_delete(thread_key);
}

}  // namespace
}  // namespace spatter::tracer::format
// NOLINTEND(performance-no-int-to-ptr)
