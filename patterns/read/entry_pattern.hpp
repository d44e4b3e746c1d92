#pragma once

#include <string>
#include <vector>

#include "patterns/pattern.hpp"
#include "patterns/read/entry.hpp"

namespace spatter {

inline constexpr Index kDefaultCount = 1024;
inline constexpr Index kDefaultDelta = 8;
inline constexpr Index kDefaultSeed = 1;

/// The accesses that `entry` describes for a kernel with these sides. Lists are generated,
/// truncated, folded by `boundary` and compressed, in that order. Throws InputError.
Pattern pattern_of(const Entry& entry, Sides sides, std::vector<std::string>& warnings);

/// The entry's offsets into a list of `length` indices; empty if it has none. Throws InputError.
IndexList offsets_of(const Entry& entry, Index length);

/// Throws InputError, naming the place, unless they rise from 0.
void require_rising(std::span<const Index> offsets);

/// A few bytes of generator can stand for gigabytes, so the limit is on all that a run would make.
/// Spend it on every entry before building the first.
class GeneratorBudget {
 public:
  /// Throws InputError past the limit.
  void spend(const Entry& entry);

 private:
  Index spent_ = 0;
};

}  // namespace spatter
