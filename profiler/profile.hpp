#pragma once

// What the profiler is asked, and what it answers.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profiler/ptx/observer.hpp"
#include "profiler/regions.hpp"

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

struct LaunchProfile {
  std::string kernel;
  std::string symbol;
  std::string target;
  ptx::Dim3 grid;
  ptx::Dim3 block;
  std::uint64_t shared_bytes = 0;
  std::vector<std::pair<std::string, std::string>> arguments;
  ptx::Work work;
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

/// Where an instruction stands.
struct Place {
  std::string kernel;
  std::string instruction;
  std::uint32_t ptx_line = 0;
  std::string source_file;
  std::uint32_t source_line = 0;  ///< 0 if the PTX does not say.
};

/// One load, store or atomic of global memory.
struct AccessProfile {
  Place place;
  ptx::Access access = ptx::Access::kLoad;
  std::vector<std::size_t> buffers;
  std::uint64_t requests = 0;
  std::uint64_t sectors = 0;
  std::uint64_t ideal_sectors = 0;  ///< If each request's distinct bytes lay side by side.
};

/// An instruction that acted on a value that nobody gave.
struct Assumption {
  Place place;
  ptx::Decision decision = ptx::Decision::kBranch;
  std::string depends_on;
};

struct GraphPoint {
  std::uint64_t order = 0;  ///< Which visit it was, from 0.
  std::size_t buffer = 0;
  std::int64_t offset = 0;
};

/// Buffers are referred to by their place in `buffers`.
struct Profile {
  Settings settings;
  std::vector<LaunchProfile> launches;
  Score score;
  std::int64_t faar_bytes = 0;
  std::uint64_t visits = 0;
  std::vector<BufferProfile> buffers;
  std::optional<Window> window;
  std::vector<AccessProfile> accesses;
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
