// Preloaded into the usual build of a program, this samples each thread's call stack. The timers
// count a thread's own CPU time, so they need no privilege and interrupt no sleep.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>

#include "tracer/log/format.hpp"
#include "tracer/log/sample_format.hpp"
#include "tracer/runtime/open_shared.hpp"

namespace spatter::tracer::sample_format {
namespace {

// One that no program is likely to use. MPI launchers pass the named ones on to their ranks.
int sample_signal() { return SIGRTMAX - 7; }
// The kernel looks at these timers only at its own ticks, which are 1 to 10 ms apart.
constexpr long kPeriodNanoseconds = 500'000;

Samples* shared;
int rank;
Word process;
pthread_key_t thread_key;
// The CPU time of threads that ended, since their last sample. A thread that lives for less than a
// tick is sampled only by chance, and then stands for the others.
std::atomic<Word> unsampled;

struct Thread {
  timer_t timer;
  Word slot, cpu_time;
  bool is_sampled;
};
[[gnu::tls_model("initial-exec")]] thread_local Thread this_thread;

std::atomic_ref<Word> atomic(Word& word) { return std::atomic_ref(word); }

Word nanoseconds_of(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * Word{1'000'000'000} + now.tv_nsec;
}

struct Walk {
  Word frames[kMostFrames];
  int depth;
};

Walk walk_stack() {
  Walk walk{};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [frames, depth] = *static_cast<Walk*>(data);
        int was_interrupted = 0;
        const Word address = _Unwind_GetIPInfo(frame, &was_interrupted);
        if (depth > 0 || was_interrupted != 0) frames[depth++] = address;
        return depth < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk;
}

Word number_of_file(const char* name) {
  char path[sizeof shared->files[0]];
  if (realpath(name[0] != '\0' ? name : "/proc/self/exe", path) == nullptr) return kMostFiles;
  for (Word i = 0; i < std::min(atomic(shared->file_count).load(), kMostFiles); ++i) {
    if (std::strcmp(shared->files[i], path) == 0) return i;
  }
  const Word number = std::min(atomic(shared->file_count)++, kMostFiles);
  if (number < kMostFiles) std::memcpy(shared->files[number], path, std::strlen(path));
  return number;
}

// The file of an address. Remembers the last few, since a path takes system calls.
Address locate(Word address) {
  Address found{kMostFiles, address};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        struct Known {
          const void* headers;
          Word file;
        };
        [[gnu::tls_model("initial-exec")]] static thread_local Known known[8];
        auto& result = *static_cast<Address*>(data);
        const Word in_file = result.in_file - info->dlpi_addr;
        if (std::none_of(info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum, [&](const auto& s) {
              return s.p_type == PT_LOAD && in_file - s.p_vaddr < s.p_memsz;
            })) {
          return 0;
        }
        Known& last = known[(info->dlpi_addr >> 12) % 7];
        if (last.headers != info->dlpi_phdr)
          last = {info->dlpi_phdr, number_of_file(info->dlpi_name)};
        result = {last.file, in_file};
        return 1;
      },
      &found);
  return found;
}

// OpenMP's idle threads spin, in their runtime or in a system call of its.
bool is_waiting(const Stack& stack, int depth) {
  for (int i = 0; i < depth; ++i) {
    if (stack.frames[i].file == kMostFiles) continue;
    const char* path = shared->files[stack.frames[i].file];
    const auto is = [&](const char* name) { return std::strstr(path, name) != nullptr; };
    if (!is("/libc.so") && !is("/libc-") && !is("/libpthread"))
      return is("/libgomp") || is("/libomp.") || is("/libomp-") || is("/libiomp");
  }
  return false;
}

// Null if there is no room.
Stack* find_stack(const Walk& walk) {
  Word hash = process;
  for (const Word frame : walk.frames) hash = (std::rotl(hash, 23) ^ frame) * 0x9E37'79B9'7F4A'7C15;
  hash |= 1;
  for (Word probe = hash >> 32;; ++probe) {
    const std::atomic_ref slot(shared->stack_by_hash[probe % std::size(shared->stack_by_hash)]);
    if (const std::uint32_t known = slot; known != 0) {
      if (shared->stacks[known - 1].hash == hash) return &shared->stacks[known - 1];
      continue;
    }
    const Word number = atomic(shared->stack_count)++;
    if (number >= kMostStacks) return nullptr;
    Stack& stack = shared->stacks[number];
    stack.hash = hash, stack.rank = rank;
    std::transform(walk.frames, walk.frames + walk.depth, stack.frames, locate);
    stack.waits = is_waiting(stack, walk.depth) ? 1 : 0;
    stack.depth = walk.depth;
    slot = number + 1;  // In a race, one stack has two records, which are added up later.
    return &stack;
  }
}

// The wall clock's time is divided among the threads that work in it.
Word working_threads(Word now, Word period) {
  Word count = 0;
  for (Word i = 0; i < std::min(atomic(shared->thread_count).load(), kMostThreads); ++i) {
    const Word last = atomic(shared->threads[i].last_worked);
    count += last != 0 && last + period * 3 / 2 > now && shared->threads[i].rank == rank ? 1 : 0;
  }
  return std::max<Word>(count, 1);
}

void take_sample(int /*signal*/) {
  const int programs_errno = errno;
  Thread& thread = this_thread;
  const Word cpu_time = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  const Word period = cpu_time - thread.cpu_time;
  thread.cpu_time = cpu_time;
  if (Stack* stack = find_stack(walk_stack())) {
    const Word now = nanoseconds_of(CLOCK_MONOTONIC);
    const Word spent = period + (thread.is_sampled ? 0 : unsampled.exchange(0));
    thread.is_sampled = true;
    atomic(shared->threads[thread.slot].last_worked) = stack->waits != 0 ? 0 : now;
    ++atomic(stack->samples);
    atomic(stack->nanoseconds) += spent / working_threads(now, period);
  }
  errno = programs_errno;
}

void start_timer() {
  Thread& thread = this_thread;
  thread = {nullptr, atomic(shared->thread_count)++ % kMostThreads,
            nanoseconds_of(CLOCK_THREAD_CPUTIME_ID), false};
  shared->threads[thread.slot].rank = rank;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sample_signal();
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) != 0) return;
  pthread_setspecific(thread_key, &thread);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, sample_signal());
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  const itimerspec period{{0, kPeriodNanoseconds}, {0, kPeriodNanoseconds}};
  timer_settime(thread.timer, 0, &period, nullptr);
}

void stop_timer(void* /*thread*/) {
  timer_delete(this_thread.timer);
  atomic(shared->threads[this_thread.slot].last_worked) = 0;
  unsampled += nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - this_thread.cpu_time;
}

void start_process() {
  process = ++atomic(shared->processes);
  start_timer();
}

[[gnu::constructor]] void attach() {
  shared = open_shared<Samples>(kVariable, kMagic);
  if (shared == nullptr) return;
  rank = format::launched_rank();
  walk_stack();  // The unwinder sets itself up on first use, which a handler must not.
  struct sigaction action {};
  action.sa_handler = take_sample;
  action.sa_flags = SA_RESTART;
  sigaction(sample_signal(), &action, nullptr);
  pthread_key_create(&thread_key, stop_timer);
  pthread_atfork(nullptr, nullptr, start_process);
  start_process();
}

struct Start {
  void* (*routine)(void*);
  void* argument;
};

void* start_thread(void* data) {
  const Start start = *static_cast<Start*>(data);
  std::free(data);
  if (shared != nullptr) start_timer();
  return start.routine(start.argument);
}

}  // namespace
}  // namespace spatter::tracer::sample_format

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*routine)(void*), void* argument) noexcept {
  using namespace spatter::tracer::sample_format;
  const auto create = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, __func__));
  auto* start = static_cast<Start*>(std::malloc(sizeof(Start)));
  if (start == nullptr) return EAGAIN;
  *start = {routine, argument};
  const int error = create(thread, attributes, start_thread, start);
  if (error != 0) std::free(start);
  return error;
}
