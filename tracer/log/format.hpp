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

/// Holds "TOKEN:PATH". The token keeps a rank on another node from taking some other file for ours.
inline constexpr const char* kVariable = "SPATTER_TRACE";
/// Changes with this layout.
inline constexpr Word kMagic = 0x5350'5452'4143'0001;

/// A site has begun another sweep when this many addresses repeat its first ones.
inline constexpr int kWindowBits = 15;
inline constexpr Word kWindow = Word{1} << kWindowBits;
inline constexpr int kMostCallers = 12;
inline constexpr int kMostRanks = 256;

enum class Kind : std::uint32_t { kRead, kWrite, kUpdate };
enum class State : std::uint32_t { kLogging, kRepeated, kFull };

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
  Word bias;  ///< what the loader added to the file's addresses
  Word skipped;
  std::int32_t rank;
  char path[4096];
};

/// One load or store instruction.
struct Site {
  Offset next, logs;
  Word key;  ///< see key_of()
  Word size;
  Kind kind;
  std::uint32_t size_varies;
  Word callers[kMostCallers];  ///< return addresses at its first access, innermost first
  Word runs_granted, bytes_held;
  Site* next_in_bucket;
};

/// `count` accesses, each `step` bytes and `gap` ticks of its thread's clock after the one before.
struct Run {
  Word count, step, gap;
  Word value;  ///< 1 + what was loaded, if that could be an index; otherwise 0
};

/// What one thread did at one site. The first cache line is all that a stopped log needs.
struct Log {
  Word key;
  Log* next_in_bucket;
  Word count;
  Word address, step;
  Word turns;  ///< steps that differed from the one before
  State state;
  std::uint32_t matched;  ///< addresses of `opening` that came again since `restart`
  Word time;

  Run run;  ///< the latest, which is in no chunk yet
  Word kept, kept_turns, index_changes, first_time, restart, runs_allowed;
  Word opening[kWindowBits + 1];  ///< the address of access 2^k - 1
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

/// A copy reads and writes from one return address.
[[gnu::always_inline]] constexpr Word key_of(Word return_address, Kind kind) {
  return 2 * return_address + (kind == Kind::kWrite ? 1 : 0);
}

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
