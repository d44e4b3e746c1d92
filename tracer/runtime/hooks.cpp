// The functions that code compiled with -fsanitize=thread calls, in place of ThreadSanitizer's.
// Every traced object file carries a copy. They are weak, so a link keeps the first copy whole, and
// hidden, so each shared library keeps its own.
#include <strings.h>

#include "tracer/runtime/recorder.hpp"

using spatter::tracer::format::Kind;

#define SPATTER_HOOK extern "C" [[gnu::weak, gnu::visibility("hidden")]]
#define SPATTER_RECORD(cell, size, kind) \
  spatter::tracer::format::record(cell, size, Kind::kind, __builtin_return_address(0))

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
SPATTER_HOOK void __tsan_init() {
  static bool done = false;
  if (__atomic_exchange_n(&done, true, __ATOMIC_ACQ_REL)) return;
  const int programs_errno = errno;
  spatter::tracer::format::attach();
  errno = programs_errno;
}

#define SPATTER_ACCESS(name, size, kind) \
  SPATTER_HOOK void __tsan_##name##size(void* cell) { SPATTER_RECORD(cell, size, kind); }
#define SPATTER_ACCESSES(size)                \
  SPATTER_ACCESS(read, size, kRead)           \
  SPATTER_ACCESS(write, size, kWrite)         \
  SPATTER_ACCESS(unaligned_read, size, kRead) \
  SPATTER_ACCESS(unaligned_write, size, kWrite)
SPATTER_ACCESSES(1)
SPATTER_ACCESSES(2)
SPATTER_ACCESSES(4)
SPATTER_ACCESSES(8)
SPATTER_ACCESSES(16)

SPATTER_HOOK void __tsan_read_range(void* first, std::size_t bytes) {
  if (bytes != 0) SPATTER_RECORD(first, bytes, kRead);
}
SPATTER_HOOK void __tsan_write_range(void* first, std::size_t bytes) {
  if (bytes != 0) SPATTER_RECORD(first, bytes, kWrite);
}
SPATTER_HOOK void __tsan_vptr_read(void* cell) { SPATTER_RECORD(cell, sizeof cell, kRead); }
SPATTER_HOOK void __tsan_vptr_update(void* cell, void* /*table*/) {
  SPATTER_RECORD(cell, sizeof cell, kWrite);
}

// Rows and structures are copied by these. The linker's --wrap would send memmove back here.
// NOLINTBEGIN(bugprone-unsafe-functions)
#define SPATTER_COPY(name)                                                 \
  SPATTER_HOOK void* name(void* to, const void* from, std::size_t bytes) { \
    if (bytes == 0) return to;                                             \
    SPATTER_RECORD(from, bytes, kRead);                                    \
    SPATTER_RECORD(to, bytes, kWrite);                                     \
    bcopy(from, to, bytes);                                                \
    return to;                                                             \
  }
SPATTER_COPY(__wrap_memcpy)
SPATTER_COPY(__wrap_memmove)
SPATTER_COPY(__tsan_memcpy)
SPATTER_COPY(__tsan_memmove)
// NOLINTEND(bugprone-unsafe-functions)
SPATTER_HOOK void* __tsan_memset(void* to, int byte, std::size_t bytes) {
  return std::memset(to, byte, bytes);
}

// An atomic hook must also carry out its operation. The strongest ordering serves for all.
namespace {

__extension__ using Wide = unsigned __int128;

// Only the older builtin is inlined for 16 bytes; the newer ones would need libatomic.
template <class T>
T swap_if(T* cell, T expected, T desired) {
  return __sync_val_compare_and_swap(cell, expected, desired);
}

template <class T>
T load_atomically(T* cell) {
  if constexpr (sizeof(T) <= 8) {
    return __atomic_load_n(cell, __ATOMIC_SEQ_CST);
  } else {
    return swap_if(cell, T{}, T{});
  }
}

template <class T, class Change>
T change_atomically(T* cell, Change change) {
  for (T old = load_atomically(cell);;) {
    const T seen = swap_if(cell, old, static_cast<T>(change(old)));
    if (seen == old) return old;
    old = seen;
  }
}

}  // namespace

// gcc gives some atomics no hook, such as the swap in a real number's `omp atomic`. With
// -fno-inline-atomics it calls libatomic's functions for them, and we stand in for those.
#define SPATTER_STAND_IN(bits, bytes, name, hook)                                     \
  SPATTER_HOOK decltype(__tsan_atomic##bits##_##hook) stand_in_##name##bytes __asm__( \
      "__atomic_" #name "_" #bytes) __attribute__((alias("__tsan_atomic" #bits "_" #hook)));
#define SPATTER_CHANGE(bits, bytes, T, name, kind, result)                          \
  SPATTER_HOOK T __tsan_atomic##bits##_##name(T* cell, T value, int) {              \
    SPATTER_RECORD(cell, sizeof(T), kind);                                          \
    return change_atomically(cell, [=]([[maybe_unused]] T old) { return result; }); \
  }                                                                                 \
  SPATTER_STAND_IN(bits, bytes, name, name)
// A swap that fails is tried again, and would count twice.
#define SPATTER_SWAP(T, name)                                          \
  SPATTER_HOOK bool name(T* cell, T* expected, T desired, int, int) {  \
    const T wanted = *expected, seen = swap_if(cell, wanted, desired); \
    if (seen != wanted) {                                              \
      *expected = seen;                                                \
      return false;                                                    \
    }                                                                  \
    SPATTER_RECORD(cell, sizeof(T), kUpdate);                          \
    return true;                                                       \
  }
#define SPATTER_ATOMICS(bits, bytes, T)                                                          \
  SPATTER_HOOK T __tsan_atomic##bits##_load(T* cell, int) {                                      \
    SPATTER_RECORD(cell, sizeof(T), kRead);                                                      \
    return load_atomically(cell);                                                                \
  }                                                                                              \
  SPATTER_CHANGE(bits, bytes, T, store, kWrite, value)                                           \
  SPATTER_CHANGE(bits, bytes, T, exchange, kWrite, value)                                        \
  SPATTER_CHANGE(bits, bytes, T, fetch_add, kUpdate, old + value)                                \
  SPATTER_CHANGE(bits, bytes, T, fetch_sub, kUpdate, old - value)                                \
  SPATTER_CHANGE(bits, bytes, T, fetch_and, kUpdate, (old & value))                              \
  SPATTER_CHANGE(bits, bytes, T, fetch_or, kUpdate, old | value)                                 \
  SPATTER_CHANGE(bits, bytes, T, fetch_xor, kUpdate, old ^ value)                                \
  SPATTER_CHANGE(bits, bytes, T, fetch_nand, kUpdate, ~(old & value))                            \
  SPATTER_SWAP(T, __tsan_atomic##bits##_compare_exchange_strong)                                 \
  SPATTER_SWAP(T, __tsan_atomic##bits##_compare_exchange_weak)                                   \
  SPATTER_STAND_IN(bits, bytes, load, load)                                                      \
  SPATTER_STAND_IN(bits, bytes, compare_exchange, compare_exchange_strong)                       \
  SPATTER_HOOK T __tsan_atomic##bits##_compare_exchange_val(T* cell, T expected, T desired, int, \
                                                            int) {                               \
    const T seen = swap_if(cell, expected, desired);                                             \
    if (seen == expected) SPATTER_RECORD(cell, sizeof(T), kUpdate);                              \
    return seen;                                                                                 \
  }
SPATTER_ATOMICS(8, 1, std::uint8_t)
SPATTER_ATOMICS(16, 2, std::uint16_t)
SPATTER_ATOMICS(32, 4, std::uint32_t)
SPATTER_ATOMICS(64, 8, std::uint64_t)
SPATTER_ATOMICS(128, 16, Wide)

// From clang 15, an atomic add of reals is one instruction, for which ThreadSanitizer has no hook.
// The address sanitizer has one, and is set to hook nothing else.
#define SPATTER_REAL_ATOMIC(size)                              \
  SPATTER_HOOK void __spatter_atomic_store##size(void* cell) { \
    SPATTER_RECORD(cell, size, kUpdate);                       \
  }
SPATTER_REAL_ATOMIC(1)
SPATTER_REAL_ATOMIC(2)
SPATTER_REAL_ATOMIC(4)
SPATTER_REAL_ATOMIC(8)
SPATTER_REAL_ATOMIC(16)

SPATTER_HOOK void __tsan_atomic_thread_fence(int /*order*/) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

// What only a race detector needs. Libraries call the annotations when they see the sanitizer.
#define SPATTER_IGNORED(name) \
  SPATTER_HOOK void __tsan_##name() {}
SPATTER_IGNORED(atomic_signal_fence)
SPATTER_IGNORED(func_entry)
SPATTER_IGNORED(func_exit)
SPATTER_IGNORED(ignore_thread_begin)
SPATTER_IGNORED(ignore_thread_end)
SPATTER_IGNORED(acquire)
SPATTER_IGNORED(release)
SPATTER_IGNORED(mutex_create)
SPATTER_IGNORED(mutex_destroy)
SPATTER_IGNORED(mutex_pre_lock)
SPATTER_IGNORED(mutex_post_lock)
SPATTER_IGNORED(mutex_pre_unlock)
SPATTER_IGNORED(mutex_post_unlock)
SPATTER_IGNORED(mutex_pre_signal)
SPATTER_IGNORED(mutex_post_signal)
SPATTER_IGNORED(mutex_pre_divert)
SPATTER_IGNORED(mutex_post_divert)
SPATTER_IGNORED(external_read)
SPATTER_IGNORED(external_write)
SPATTER_IGNORED(external_assign_tag)
SPATTER_IGNORED(external_register_header)
SPATTER_IGNORED(destroy_fiber)
SPATTER_IGNORED(switch_to_fiber)
SPATTER_IGNORED(set_fiber_name)
#define SPATTER_NOTHING(name) \
  SPATTER_HOOK void* name() { return nullptr; }
SPATTER_NOTHING(__ubsan_handle_type_mismatch_v1)
SPATTER_NOTHING(__sanitizer_cov_trace_pc)
SPATTER_NOTHING(__sanitizer_cov_load1)
SPATTER_NOTHING(__sanitizer_cov_load2)
SPATTER_NOTHING(__sanitizer_cov_load4)
SPATTER_NOTHING(__sanitizer_cov_load8)
SPATTER_NOTHING(__sanitizer_cov_load16)
SPATTER_NOTHING(__sanitizer_cov_store1)
SPATTER_NOTHING(__sanitizer_cov_store2)
SPATTER_NOTHING(__sanitizer_cov_store4)
SPATTER_NOTHING(__sanitizer_cov_store8)
SPATTER_NOTHING(__sanitizer_cov_store16)
SPATTER_NOTHING(__tsan_external_register_tag)
SPATTER_NOTHING(__tsan_create_fiber)
SPATTER_NOTHING(__tsan_get_current_fiber)
SPATTER_NOTHING(__asan_handle_no_return)
SPATTER_NOTHING(__asan_poison_memory_region)
SPATTER_NOTHING(__asan_unpoison_memory_region)
SPATTER_NOTHING(__asan_address_is_poisoned)
SPATTER_NOTHING(__asan_region_is_poisoned)
SPATTER_NOTHING(__lsan_disable)
SPATTER_NOTHING(__lsan_enable)
SPATTER_NOTHING(__lsan_ignore_object)
SPATTER_NOTHING(__sanitizer_annotate_contiguous_container)
SPATTER_NOTHING(__sanitizer_annotate_double_ended_contiguous_container)
SPATTER_NOTHING(__sanitizer_start_switch_fiber)
SPATTER_NOTHING(__sanitizer_finish_switch_fiber)
#define SPATTER_IGNORED_ANNOTATION(name) \
  SPATTER_HOOK void Annotate##name() {}
SPATTER_IGNORED_ANNOTATION(HappensBefore)
SPATTER_IGNORED_ANNOTATION(HappensAfter)
SPATTER_IGNORED_ANNOTATION(BenignRace)
SPATTER_IGNORED_ANNOTATION(BenignRaceSized)
SPATTER_IGNORED_ANNOTATION(IgnoreReadsBegin)
SPATTER_IGNORED_ANNOTATION(IgnoreReadsEnd)
SPATTER_IGNORED_ANNOTATION(IgnoreWritesBegin)
SPATTER_IGNORED_ANNOTATION(IgnoreWritesEnd)
SPATTER_IGNORED_ANNOTATION(IgnoreSyncBegin)
SPATTER_IGNORED_ANNOTATION(IgnoreSyncEnd)
SPATTER_IGNORED_ANNOTATION(NewMemory)
SPATTER_IGNORED_ANNOTATION(RWLockCreate)
SPATTER_IGNORED_ANNOTATION(RWLockCreateStatic)
SPATTER_IGNORED_ANNOTATION(RWLockDestroy)
SPATTER_IGNORED_ANNOTATION(RWLockAcquired)
SPATTER_IGNORED_ANNOTATION(RWLockReleased)
SPATTER_IGNORED_ANNOTATION(ThreadName)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
