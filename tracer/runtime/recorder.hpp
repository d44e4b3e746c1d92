#pragma once

#include <link.h>
#include <pthread.h>
#include <strings.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <cstring>
#include <ctime>

#include "tracer/runtime/open_shared.hpp"
#include "tracer/runtime/phases.hpp"

// The linker's name for the first byte of this executable or library.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start;

// Finds the trace, and each thread's log of each site. Only hooks.cpp includes this file.
// NOLINTBEGIN(performance-no-int-to-ptr): addresses are this code's data
namespace spatter::tracer::format {

// Inline, so that the linker keeps one of each, not one for each object file. A library that is
// opened with dlopen gets only about a kilobyte for such thread-local variables.
#pragma GCC visibility push(hidden)
[[gnu::tls_model("initial-exec")]] inline thread_local Thread* this_thread;
// A signal handler, or a traced malloc, may call a hook from inside one.
[[gnu::tls_model("initial-exec")]] inline thread_local volatile bool busy;
#pragma GCC visibility pop

namespace {

Range main_stack;
Thread* threads;
pthread_key_t thread_key;

// The same wherever a library is loaded.
[[gnu::always_inline]] inline Word in_module(Word code) {
  return code - reinterpret_cast<Word>(&__ehdr_start);
}

Range stack_of_this_thread() {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t bytes = 0;
  if (main_stack.holds(reinterpret_cast<Word>(&attributes))) return main_stack;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  pthread_attr_getstack(&attributes, &low, &bytes);
  pthread_attr_destroy(&attributes);
  Range stack{reinterpret_cast<Word>(low), bytes};
  // The thread's own variables, such as a threadprivate array, lie at the top of that memory.
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
        auto& range = *static_cast<Range*>(data);
        const auto variables = reinterpret_cast<Word>(info->dlpi_tls_data);
        if (range.holds(variables)) range.bytes = variables - range.low;
        return 0;
      },
      &stack);
  return stack;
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

void note_callers(Log& log) {
  struct Walk {
    Log& log;
    int found;
  } walk{log, -1};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [walked, found] = *static_cast<Walk*>(data);
        const Word address = in_module(_Unwind_GetIP(frame));
        if (found >= 0) walked.callers[found] = address;
        if (found >= 0 || address == return_address_of(walked.key)) ++found;
        return found < kMostCallers ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

void record_slowly(Word address, Word size, Kind kind, Word code, Log* log);

[[gnu::noinline]] void finish_in_log(Word address, Word size, Word value, Log& log) {
  if (log.kept == 0) note_callers(log);
  if (wraps(log, address)) note_wrap(this_thread->timeline, log);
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

[[gnu::always_inline]] inline Word key_for(const Thread& thread, Word address, Kind kind,
                                           Word code) {
  return key_of(code, thread.stack.holds(address) || main_stack.holds(address), kind);
}

[[gnu::always_inline]] inline void record_at_code(Word address, Word size, Kind kind, Word code) {
  Thread* thread = this_thread;
  if (thread == nullptr)
    return module == nullptr ? void() : record_slowly(address, size, kind, code, nullptr);
  const Word key = key_for(*thread, address, kind, code);
  Log* log = thread->logs[bucket_of(key)];
  while (log != nullptr && log->key != key) log = log->next_in_bucket;
  if (log == nullptr || !log->window.holds(address)) [[unlikely]]
    return record_slowly(address, size, kind, code, log);
  if (log->state != State::kLogging) [[likely]]
    return count_late_access(*log, address);
  record_in_log(*thread, address, size, kind, *log);
}

// Makes a log whose window holds the address. False if the access is not to be recorded.
bool prepare(Word address, Word size, Kind kind, Word code, Log* log) {
  Thread* thread = this_thread;
  if (thread == nullptr) {
    thread = free_thread();
    if (thread == nullptr) return false;
    thread->stack = stack_of_this_thread();
    pthread_setspecific(thread_key, thread);
    this_thread = thread;
    return true;
  }
  if (log == nullptr) log = add_log(*thread, key_for(*thread, address, kind, code), 0, size, kind);
  if (log == nullptr || !kEverywhere.holds(address)) return false;
  if (thread->skipping) {
    ++log->skipped;
    thread->skipping = !start_up_is_over(*thread);
    return false;
  }
  if (log->leads) {
    change_phase(*thread, *log, address);
  } else {
    log->window = kEverywhere;
  }
  return true;
}

[[gnu::noinline]] void record_slowly(Word address, Word size, Kind kind, Word code, Log* log) {
  if (busy) return;
  busy = true;
  const int programs_errno = errno;
  const bool ready = prepare(address, size, kind, code, log);
  errno = programs_errno;
  busy = false;
  if (ready) record_at_code(address, size, kind, code);
}

[[gnu::always_inline]] inline void record(const volatile void* cell, Word size, Kind kind,
                                          void* return_address) {
  record_at_code(reinterpret_cast<Word>(cell), size, kind,
                 in_module(reinterpret_cast<Word>(return_address)));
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
    ours.start = reinterpret_cast<Word>(&__ehdr_start) - info->dlpi_addr;
    const char* name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe";
    if (realpath(name, ours.path) == nullptr) ours.path[0] = '\0';
    if (struct stat file{}; stat(ours.path, &file) == 0)
      ours.changed = file.st_mtim.tv_sec * Word{1'000'000'000} + file.st_mtim.tv_nsec;
    return 1;
  }
  return 0;
}

// The kernel's random bytes change with exec, and the number with fork.
Word this_process() { return (load<Word>(getauxval(AT_RANDOM)) + getpid()) | 1; }

// A library that was closed goes on with its logs, which are still mapped.
Module* reopen(const Module& ours) {
  for (Offset at = __atomic_load_n(&header->modules, __ATOMIC_ACQUIRE); at != 0;) {
    const Module* old = record_at<Module>(at);
    if (old->closed_by != this_process() || std::strcmp(old->path, ours.path) != 0 ||
        old->changed != ours.changed) {
      at = old->next;
      continue;
    }
    Header* fresh = header;
    header = old->mapping;
    munmap(fresh, header->bytes);
    auto* found = record_at<Module>(at);
    found->closed_by = 0;
    threads = static_cast<Thread*>(found->threads);
    for (Thread* thread = threads; thread != nullptr; thread = thread->next) thread->in_use = false;
    for (Offset site = found->sites; site != 0; site = record_at<Site>(site)->next) {
      Site* known = record_at<Site>(site);
      push(sites[bucket_of(known->key)], known->next_in_bucket, known);
    }
    return found;
  }
  return nullptr;
}

Module* open_module() {
  header = open_shared<Header>(kVariable, kMagic);
  Module ours{};
  ours.rank = launched_rank();
  if (header == nullptr || !is_wanted(ours.rank)) return nullptr;
  dl_iterate_phdr(describe_if_ours, &ours);
  if (Module* old = reopen(ours)) return old;
  auto* made = allocate<Module>();
  if (made == nullptr) return nullptr;
  bcopy(&ours, made, sizeof ours);  // NOLINT(bugprone-unsafe-functions): memcpy may be wrapped
  push(header->modules, made->next, offset_of(made));
  return made;
}

// Without spatter_trace around the program, `module` stays null and every hook returns at once.
void attach() {
  Module* ours = open_module();
  if (ours == nullptr || pthread_key_create(&thread_key, leave_thread) != 0) return;

  constexpr Word kLargestStack = Word{16} << 30;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  main_stack.bytes = limit.rlim_cur < kLargestStack ? limit.rlim_cur : kLargestStack;
  main_stack.low = getauxval(AT_EXECFN) - main_stack.bytes;  // that name lies at the very top

  // A forked child shares the trace, so it must not write to its parent's logs.
  pthread_atfork(nullptr, nullptr, [] { this_thread = threads = nullptr; });
  module = ours;
}

// After dlclose, a thread that ends must not call into this library.
[[gnu::destructor]] void detach() {
  if (module == nullptr) return;
  pthread_key_delete(thread_key);
  module->mapping = header, module->threads = threads;
  module->closed_by = this_process();
}

}  // namespace
}  // namespace spatter::tracer::format
// NOLINTEND(performance-no-int-to-ptr)
