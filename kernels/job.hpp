#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "allocators/layout.hpp"
#include "allocators/pages.hpp"
#include "patterns/pattern.hpp"

namespace spatter {

struct Kernel;

/// A case that cannot run here, and why. It is reported, and is no failure.
class Skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A case that would run in a larger memory.
class NoRoom : public Skip {
 public:
  using Skip::Skip;
};

struct ByteRange {
  Index begin = 0;
  Index end = INT64_MAX;

  bool operator==(const ByteRange&) const = default;
};

/// What a job runs on, for kernels whose arrays or passes are sized to it.
struct Hardware {
  Index workers = 1;  ///< CPU threads, or one for a whole GPU
  Index line_bytes = 64;
  Index cache_bytes = 0;  ///< of the last level, that the workers have
};

/// How adds from several workers reach one cell. Only a backend with threads has the last two.
enum class Adds {
  kAtomic,
  kOwned,    ///< the accesses are dealt out by target, so no two threads meet
  kPrivate,  ///< each thread adds into a copy of the target, and the pass ends by summing them
};

/// What a backend is asked to set up.
struct Job {
  const Kernel* kernel = nullptr;
  Pattern pattern = {};         ///< of a kernel with no indices, only the length and the shape
  bool counts_as_deck = false;  ///< bytes are counted as Spatter 2 does, without the dense side
  std::vector<Placement> placements = {{}};
  Index worksets = 1;
  Pages pages = Pages::kHuge;
  int threads = 0;                        ///< 0 is the backend's default
  std::optional<ByteRange> persist = {};  ///< of the source, to keep in a GPU's L2
  Hardware hardware = {};
  Adds adds = Adds::kAtomic;

  // Family::survey() finds these.
  bool several_writers = false;  ///< two accesses of a pass meet in a cell
  Index most_terms = 1;          ///< in one cell's sum after a pass, where that limits exactness
  /// Of Adds::kOwned: where each thread's accesses start in the list, and where the last ones end.
  std::vector<Index> shares = {};
};

/// How a pass is run. A `vec` or `block` of 0 is the backend's default.
struct Tuning {
  std::string_view variant;  ///< one of BackendKind::variants
  Index vec = 0;
  Index block = 0;
  /// Places in its chunk that a CPU thread works on by turns, for more misses in flight. Labels
  /// call them streams.
  Index parts = 1;
  Index prefetch_level = 1;      ///< the cache that prefetches fill, or kNonTemporal
  Index prefetch_distance = 64;  ///< in accesses, or for wide rows in lines

  /// The hint for data that is used once, and should leave the caches soon after.
  static constexpr Index kNonTemporal = 0;
  /// The level at which a prefetching variant runs the same loop, and leaves out the hints.
  static constexpr Index kNoHints = -1;

  bool prefetches() const { return variant.ends_with("prefetch"); }
  std::string prefetch_hint() const {
    return prefetch_level == kNonTemporal ? "NTA" : "L" + std::to_string(prefetch_level);
  }
  bool streams() const { return variant.find("stream") != std::string_view::npos; }
  bool operator==(const Tuning&) const = default;
};

/// How the repeats of a replay are dealt out: `chunk` at a time, to each worker in turn. A dense
/// target is kept once for every `sharers` workers, `pitch` rows apart. docs/architecture.md has a
/// drawing.
struct Split {
  Index workers = 1;
  Index chunk = 1;
  Index sharers = 1;
  Index pitch = 0;

  /// Copies of a dense target that `count` repeats reach.
  Index copies(Index count) const {
    return (std::min(workers, (count + chunk - 1) / chunk) + sharers - 1) / sharers;
  }
};

}  // namespace spatter
