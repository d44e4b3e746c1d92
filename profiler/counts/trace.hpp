#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <utility>
#include <vector>

#include "profiler/ptx/memory.hpp"
#include "profiler/ptx/observer.hpp"

namespace spatter::profiler {

/// Every element that is accessed, in order, for export as a Spatter deck.
class Trace {
 public:
  explicit Trace(ptx::Memory& memory) : memory_(memory), charge_(memory.budget()) {}

  void add(const ptx::Request& request);
  bool empty() const { return lists_.empty(); }

  /// An entry for the loads of each buffer, one for its stores and one for its atomics. An index
  /// counts the narrowest elements of its entry, or 4-byte words if those are narrower.
  void write_deck(std::ostream& out) const;

 private:
  struct List {
    std::string buffer;
    unsigned element_bytes = 8;
    std::vector<std::int64_t> offsets;
  };

  ptx::Memory& memory_;
  ptx::Charge charge_;
  std::int64_t size_ = 0;
  std::map<std::pair<std::size_t, ptx::Access>, List> lists_;
};

}  // namespace spatter::profiler
