#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/job.hpp"
#include "patterns/entry.hpp"

namespace spatter {

inline constexpr std::string_view kTuned = "tuned";
inline constexpr std::string_view kPlain = "plain";
inline constexpr Index kDefaultRuns = 10;
inline constexpr Index kMostRuns = 10'000'000;
inline constexpr Index kMostThreads = 4096;
inline constexpr Index kLargestBlock = Index{1} << 30;

/// One entry of a deck, a --pattern, or one direction of a matrix.
struct UserPattern {
  std::string name;        ///< in a case's name: "amg.1"
  std::string deck = {};   ///< the deck that it is part of, if any
  std::string title = {};  ///< the entry's own `name`
  Pattern pattern = {};
  Entry entry = {};                                 ///< its keys, after overrides
  std::map<std::string, std::string> options = {};  ///< the overrides that change its work
};

/// One point of a sweep, and the only source of names.
struct Case {
  const Kernel* kernel = nullptr;
  std::string_view backend = {};
  const Allocator* allocator = &kDefaultAllocator;
  std::shared_ptr<const UserPattern> user = {};  ///< in place of n, stride and rand

  Index n = 0;
  Index stride = 1;
  int rand = 0;
  int vec = 0;
  Index block = 0;
  Index arrays = 0;
  Index distance = 0;

  std::string impl{kTuned};
  Pages pages = Pages::kHuge;
  int threads = 0;             ///< 0: the backend's default
  bool names_threads = false;  ///< `threads` came from a flag, not from a deck
  Index worksets = 0;          ///< 0: the default for the pattern
  std::uint64_t seed = 1;
  std::optional<abc::geometry> banks = {};
  std::optional<ByteRange> persist = {};
  int ranks = 1;
  bool strong_scaling = false;
  Index runs = kDefaultRuns;
  std::optional<std::string> refusal = {};  ///< why it is skipped

  /// The name up to the axes.
  std::string family() const;
  std::vector<std::pair<std::string, Index>> axes() const;
  /// As Google Benchmark prints it.
  std::string name() const;
};

/// The backend that Spatter calls `word`, in any letter case; "serial" is OpenMP. Throws
/// InputError.
std::string_view backend_named(std::string_view word);

/// Throws InputError unless `vec` is 0 or one of kVecs.
int checked_vec(Index vec);

/// "/key:value" for each option that changes the case's work, in alphabetical order.
std::string options_of(const Case& c);

/// What the case accesses, before any split among ranks. It allocates nothing.
Pattern pattern_of(const Case& c);

}  // namespace spatter
