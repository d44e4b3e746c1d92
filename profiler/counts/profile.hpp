#pragma once

// What the profiler is asked, and what it answers.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profiler/counts/regions.hpp"
#include "profiler/ptx/observer.hpp"

namespace spatter::profiler {

/// One launch, in the user's words.
struct LaunchRequest {
  std::string kernel;  ///< Part of its name; may be empty if there is only one.
  ptx::Dim3 grid;
  std::optional<ptx::Dim3> block;  ///< May be left out if the kernel requires one.
  std::uint64_t shared_bytes = 0;
  std::vector<std::pair<std::string, std::string>> arguments;  ///< As in --arg KEY=VALUE.
  std::filesystem::path folder;  ///< Where the files of the arguments are looked for.
};

struct Settings {
  std::uint64_t frequent_visits = 2;
  std::int64_t set_aside_bytes = std::int64_t{30} << 20;  ///< An A100's.
  bool assume_zero = false;
  bool keeps_trace = false;
  std::uint64_t step_budget = 100'000'000;
  std::uint64_t memory_budget = std::uint64_t{4} << 30;
};

/// Requests, the sectors or wavefronts that they took, and the fewest that they could have.
struct Cost {
  std::uint64_t requests = 0;
  std::uint64_t actual = 0;
  std::uint64_t ideal = 0;
  /// Over the atomic requests, the sum of the most lanes that share one address.
  std::uint64_t atomic_rounds = 0;

  /// Of one atomic instruction.
  bool is_contended() const { return atomic_rounds >= 2 * requests; }
  std::uint64_t excess() const { return actual - ideal; }
  Cost& operator+=(const Cost& other) {
    requests += other.requests;
    actual += other.actual;
    ideal += other.ideal;
    atomic_rounds += other.atomic_rounds;
    return *this;
  }
};

/// The cost of one state space's accesses.
struct SpaceCost {
  Cost loads;
  Cost stores;
  Cost all;  ///< With atomics and asynchronous copies.

  void add(const ptx::Request& request, const Cost& cost) {
    all += cost;
    if (request.instruction.flow == ptx::Instruction::Flow::kLoad) loads += cost;
    if (request.instruction.flow == ptx::Instruction::Flow::kStore) stores += cost;
  }
  SpaceCost& operator+=(const SpaceCost& other) {
    loads += other.loads;
    stores += other.stores;
    all += other.all;
    return *this;
  }
};

struct Metrics {
  SpaceCost global;  ///< In sectors.
  SpaceCost shared;  ///< In wavefronts.

  std::uint64_t atomic_rounds() const {
    return global.all.atomic_rounds + shared.all.atomic_rounds;
  }
  Metrics& operator+=(const Metrics& other) {
    global += other.global;
    shared += other.shared;
    return *this;
  }
};

struct LaunchProfile {
  std::string kernel;
  std::string symbol;
  std::string target;
  ptx::Dim3 grid;
  ptx::Dim3 block;
  std::uint64_t shared_bytes = 0;
  std::vector<std::pair<std::string, std::string>> arguments;
  ptx::Work work;
  Metrics metrics;
};

struct BufferProfile {
  std::string name;
  Score score;
  ByteRange faar;
  ByteRange read;  ///< From the lowest region that was read to the highest.
  std::uint64_t visits = 0;
  std::uint64_t written_regions = 0;  ///< By stores or atomics.
  std::uint64_t touched_regions = 0;  ///< Read or written.
};

/// The range to keep in the L2 cache.
struct Window {
  std::size_t buffer = 0;
  ByteRange range;
  std::uint64_t reloads_saved = 0;
};

struct SourcePlace {
  std::string file;
  std::uint32_t line = 0;  ///< 0 if it is not known.
};

/// Where an instruction stands.
struct Place {
  std::string kernel;
  std::string instruction;
  std::uint32_t ptx_line = 0;
  SourcePlace source;   ///< The user's line, if there is one.
  SourcePlace library;  ///< Its own line, if that is in a library's header.
};

/// One load, store or atomic of global memory.
struct AccessProfile {
  Place place;
  ptx::Access access = ptx::Access::kLoad;
  std::vector<std::size_t> buffers;
  Cost sectors;  ///< Ideally, each request's distinct bytes lie side by side.
  bool is_uncoalesced = false;
};

/// One load, store or atomic of an array in shared memory, with the neighbours that ptxas merges
/// into it. Its excess is its bank conflicts.
struct SharedAccessProfile {
  Place place;
  ptx::Access access = ptx::Access::kLoad;
  std::string array;
  Cost wavefronts;
  unsigned bytes = 0;      ///< For each lane.
  bool is_unsure = false;  ///< ptxas may merge it with accesses that are counted apart.
};

/// What `pad_bytes` after every `row_bytes` of an array would do to all its accesses.
struct Padding {
  std::uint32_t row_bytes = 0;
  std::uint32_t pad_bytes = 0;
  std::uint64_t wavefronts = 0;
  std::uint64_t padded_wavefronts = 0;
};

/// A kernel's launches together.
struct KernelProfile {
  std::string symbol;
  SourcePlace launched_at;  ///< The first time.
  std::uint64_t launches = 0;
  Metrics metrics;
  Score score;  ///< Of its own reads alone.
  std::vector<AccessProfile> accesses;
  std::vector<SharedAccessProfile> shared_accesses;
  std::vector<std::pair<std::string, Padding>> paddings;  ///< By the array's name.
};

/// An instruction that acted on a value that nobody gave.
struct Assumption {
  Place place;
  ptx::Decision decision = ptx::Decision::kBranch;
  std::string depends_on;
};

/// The launches of one kernel that no card would start, for one cause.
struct RefusedLaunches {
  std::string kernel;
  SourcePlace launched_at;  ///< The first time.
  std::string cause;
  std::uint64_t count = 0;
};

struct GraphPoint {
  std::uint64_t order = 0;  ///< Which visit it was, from 0.
  std::size_t buffer = 0;
  std::int64_t offset = 0;
};

/// Buffers are referred to by their place in `buffers`.
struct Profile {
  Settings settings;
  bool is_complete = true;  ///< False if the program or a kernel failed, or a launch was refused.
  std::vector<RefusedLaunches> refused;
  std::vector<LaunchProfile> launches;
  std::vector<KernelProfile> kernels;
  Metrics metrics;
  Score score;
  std::int64_t faar_bytes = 0;
  std::uint64_t visits = 0;
  std::vector<BufferProfile> buffers;
  std::optional<Window> window;
  std::vector<GraphPoint> graph;
  std::vector<Assumption> assumptions;
  std::vector<std::string> warnings;
};

constexpr std::string_view name_of(ptx::Access access) {
  return access == ptx::Access::kLoad ? "load" : access == ptx::Access::kStore ? "store" : "atomic";
}

constexpr std::string_view name_of(ptx::Decision decision) {
  constexpr std::string_view kNames[] = {"global address", "non-global address", "branch"};
  return kNames[static_cast<int>(decision)];
}

}  // namespace spatter::profiler
