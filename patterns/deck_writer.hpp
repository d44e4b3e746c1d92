#pragma once

#include <ostream>
#include <string_view>

#include "patterns/pattern.hpp"

namespace spatter {

/// Writes patterns, one at a time, as a deck that Spatter 2.1 reads.
class DeckWriter {
 public:
  explicit DeckWriter(std::ostream& out);

  /// `pattern` must have an indexed side. What 2.1 cannot replay (a list of deltas, a negative
  /// delta, random bases) is written out as one long list; past kMostIndices that is an InputError.
  /// A `type` is written under that key, which 2.1 ignores.
  void add(std::string_view name, const Pattern& pattern, bool atomic_writes = false,
           std::string_view type = {});
  void finish();

 private:
  std::ostream& out_;
  bool empty_ = true;
};

}  // namespace spatter
