#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "patterns/pattern.hpp"

namespace benchmark {
class State;
}

namespace spatter {

struct Case;
struct Measurement;

/// Times one repetition of a case, in turns with its partners, unless one of them has just done so.
/// If the case is skipped or fails, it does not return.
using Measure = std::function<const Measurement&()>;

/// How many copies of the buffers the passes rotate through, unless the user says.
enum class Rotation {
  kNone,
  kColdCaches,
  kColdCachesWhileSmall,  ///< for a pattern that touches little of a large array
};

/// One access pattern as a parameterised benchmark. The files in benchmarks/ have them.
struct Benchmark {
  struct Axis {
    std::string_view key;  ///< of a Parameter
    Index fallback;
  };

  void (*function)(benchmark::State&, const Measure&);
  std::string_view pattern;  ///< in a case's name; empty for the users' own
  std::vector<std::string_view> kernels;
  std::vector<Axis> axes;                      ///< in the order of the name
  std::vector<std::string_view> options = {};  ///< those of Role::kPattern and kShape that it takes
  /// What a case accesses. It allocates nothing.
  Pattern (*pattern_of)(const Case&);
  Rotation rotation = Rotation::kNone;
  bool (*is_random)(const Case&) = [](const Case&) { return false; };
  std::string_view allocator = {};  ///< the only one that it runs with, if it has one

  /// Whether it lists this axis or option.
  bool has(std::string_view key) const;
};

/// In the order in which they run.
const std::vector<const Benchmark*>& all_benchmarks();

/// Adds them to all_benchmarks(). Returns true, so that it can be called before main().
bool register_benchmarks(const std::vector<const Benchmark*>& benchmarks);

}  // namespace spatter
