#pragma once

#include <cstdint>

#include "patterns/index_list.hpp"

namespace spatter {

/// One cycle through `cells` cells, in an order that no prefetcher can follow. It is a formula, so
/// it takes no memory, and is the same on every machine.
class RandomCycle {
 public:
  explicit RandomCycle(Index cells);

  /// The cell that is `steps` steps from the first; any number of laps.
  Index cell_after(Index steps) const;
  Index next(Index cell) const;

 private:
  std::uint64_t cells_;
  std::uint64_t mask_;  // of the least power of two that holds the cells
  int shift_;
};

}  // namespace spatter
