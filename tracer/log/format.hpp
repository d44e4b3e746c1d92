#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>

// The memory that spatter_trace shares with a traced program. It is whole at every moment, so it
// outlives a crash. Records refer to each other by their offset in it, and 0 is none.
// The runtime includes this file, so nothing here may need the C++ library at link time.
namespace spatter::tracer::format {

static_assert(std::endian::native == std::endian::little, "runs are packed as their low bytes");

using Word = std::uint64_t;
using Offset = Word;

/// Holds SharedMemory::setting().
inline constexpr const char* kVariable = "SPATTER_TRACE";
/// Changes with this layout.
inline constexpr Word kMagic = 0x5350'5452'4143'0002;

/// A site has begun another sweep when this many addresses repeat its first ones.
inline constexpr int kWindowBits = 15;
inline constexpr Word kWindow = Word{1} << kWindowBits;
inline constexpr int kMostCallers = 32;
inline constexpr int kMostRanks = 256;

enum class Kind : std::uint32_t { kRead, kWrite, kUpdate };
enum class State : std::uint32_t { kLogging, kRepeated, kFull };

struct Range {
  Word low, bytes;
  [[gnu::always_inline]] bool holds(Word address) const { return address - low < bytes; }
};

struct Header {
  Word magic, token;
  Word bytes, used;
  Word most_runs;  ///< of one site, on all threads together
  Word skipped_accesses, start_nanoseconds;
  std::uint32_t rank_count;  ///< 0: every rank
  std::int32_t ranks[kMostRanks];
  Offset modules;
  Word lost;  ///< not 0 if some site found no room at all
};

/// An executable or shared library in one process. Each has its own copy of the runtime.
struct Module {
  Offset next, sites;
  Word start;  ///< the file's own address of its first byte, from which code addresses count
  Word skipped;
  std::int32_t rank;
  char path[4096];
  Word changed;  ///< the file's time
  /// What dlclose leaves, for the same process to go on with if it opens the library again.
  Word closed_by;
  Header* mapping;
  void* threads;
};

/// One load or store instruction, in one phase of its loop (see phases.hpp).
struct Site {
  Offset next, logs;
  Word key;  ///< see key_of()
  Word phase;
  Word size;
  Kind kind;
  std::uint32_t size_varies;
  Word has_wrapped;  ///< some thread came back to its first address
  Word runs_granted, bytes_held;
  Site* next_in_bucket;
};

/// `count` accesses, each `step` bytes and `gap` ticks of its thread's clock after the one before.
struct Run {
  Word count, step, gap;
  Word value;  ///< 1 + what was loaded, if that could be an index or a pointer; otherwise 0
};

/// What one thread did at one site. The first cache line is all that a stopped log needs.
struct Log {
  Word key;
  Log* next_in_bucket;
  Range window;  ///< an access outside it takes the slow path
  Word count;
  State state;
  std::uint32_t matched;  ///< addresses of `opening` that came again since `restart`
  Word address, step;

  Word turns;  ///< steps that differed from the one before
  Word time;
  Run run;  ///< the latest, which is in no chunk yet
  Word kept, kept_turns, index_changes, first_time, restart, runs_allowed;
  Word opening[kWindowBits + 1];  ///< the address of access 2^k - 1
  Word callers[kMostCallers];     ///< return addresses at its first access, innermost first
  Word skipped;                   ///< accesses before the trace began
  Word lowest, highest;           ///< of the addresses kept
  Word usual_step, growth;        ///< of a list, and the bytes by which it may still grow
  Word departures;                ///< to other phases
  bool has_wrapped, leads;        ///< `leads`: it is the list that decides its loop's phase
  Log* next_in_loop;              ///< a ring
  Word thread;
  Offset next, first_chunk, last_chunk;
  Site* site;
  Log* next_of_thread;
};

/// Followed by packed runs: two bytes that give four lengths, then count - 1, the step with its
/// sign folded, the gap and the value.
struct Chunk {
  Offset next;
  std::uint32_t used, capacity;
};
inline constexpr Word kLongestPackedRun = 2 + 4 * sizeof(Word);

/// A copy reads and writes from one return address. A function that is given both local variables
/// and arrays has a site for each.
[[gnu::always_inline]] constexpr Word key_of(Word return_address, bool on_stack, Kind kind) {
  return 4 * return_address + (on_stack ? 2 : 0) + (kind == Kind::kWrite ? 1 : 0);
}
[[gnu::always_inline]] constexpr Word return_address_of(Word key) { return key / 4; }
[[gnu::always_inline]] constexpr bool is_on_stack(Word key) { return (key & 2) != 0; }

/// This process's MPI rank, or -1 without a launcher.
[[gnu::always_inline]] inline int launched_rank() {
  // SLURM_PROCID is also set in the batch script itself, where there is no step.
  const char* slurm = std::getenv("SLURM_STEP_NUM_TASKS") != nullptr ? "SLURM_PROCID" : "";
  const char* const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                               "MV2_COMM_WORLD_RANK",  "PALS_RANKID", slurm};
  for (const char* name : names) {
    if (const char* text = std::getenv(name))
      return static_cast<int>(std::strtol(text, nullptr, 10));
  }
  return -1;
}

}  // namespace spatter::tracer::format
