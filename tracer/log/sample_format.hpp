#pragma once

#include <cstdint>

// The memory that spatter_trace shares with the sampler in the usual build of a program. Its size
// does not depend on the length of the run.
namespace spatter::tracer::sample_format {

using Word = std::uint64_t;

/// Holds SharedMemory::setting().
inline constexpr const char* kVariable = "SPATTER_TRACE_SAMPLES";
/// Changes with this layout.
inline constexpr Word kMagic = 0x5350'534D'504C'0001;

inline constexpr int kMostFrames = 12;
inline constexpr Word kMostStacks = 1 << 18, kMostFiles = 1024, kMostThreads = 1024;

struct Address {
  Word file;  ///< its place in `files`, or kMostFiles if it is in none
  Word in_file;
};

/// All the samples of one call stack.
struct Stack {
  Word hash;  ///< 0: unused
  Word samples;
  Word nanoseconds;  ///< of the wall clock
  std::int32_t rank;
  std::uint16_t depth;          ///< set last
  std::uint16_t waits;          ///< for other threads, in OpenMP's runtime
  Address frames[kMostFrames];  ///< the interrupted instruction, then return addresses
};

struct Samples {
  Word magic, token, bytes;
  Word processes;
  Word file_count, thread_count, stack_count;
  struct {
    Word last_worked;  ///< the time of its latest sample, or 0 if it was waiting then
    std::int64_t rank;
  } threads[kMostThreads];
  char files[kMostFiles][4096];
  std::uint32_t stack_by_hash[2 * kMostStacks];  ///< 1 + its place in `stacks`
  Stack stacks[kMostStacks];
};

}  // namespace spatter::tracer::sample_format
