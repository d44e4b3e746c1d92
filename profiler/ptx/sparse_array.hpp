#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "profiler/ptx/memory_budget.hpp"

namespace spatter::ptx {

/// An array over all 64-bit indices that stores only the elements in use; they never move.
/// std::unordered_map's division and pointer chase would be most of the cost of a load.
template <class Element>
class SparseArray {
 public:
  using Entry = std::pair<std::int64_t, Element*>;

  explicit SparseArray(MemoryBudget& budget) : charge_(budget) {}

  Element* find(std::int64_t index) const { return table_[place_of(index)].second; }

  /// The element at `index`; a copy of `blank` if there was none.
  Element& obtain(std::int64_t index, const Element& blank) {
    if (Element* element = find(index)) return *element;
    charge_.add(sizeof(Element) + 4 * sizeof(Entry));
    if (2 * elements_.size() >= table_.size()) grow();
    table_[place_of(index)] = {index, &elements_.emplace_back(blank)};
    return elements_.back();
  }

  /// In order of index.
  std::vector<Entry> entries() const {
    std::vector<Entry> result;
    result.reserve(elements_.size());
    for (const Entry& entry : table_) {
      if (entry.second != nullptr) result.push_back(entry);
    }
    std::sort(result.begin(), result.end());
    return result;
  }

 private:
  std::size_t place_of(std::int64_t index) const {
    // One multiplication alone would pile up the indices of some strides.
    std::uint64_t hash = static_cast<std::uint64_t>(index) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    std::size_t place = hash >> shift_;
    while (table_[place].second != nullptr && table_[place].first != index) {
      place = (place + 1) & (table_.size() - 1);
    }
    return place;
  }

  void grow() {
    const std::vector<Entry> old = std::exchange(table_, std::vector<Entry>(2 * table_.size()));
    --shift_;
    for (const Entry& entry : old) {
      if (entry.second != nullptr) table_[place_of(entry.first)] = entry;
    }
  }

  Charge charge_;
  std::vector<Entry> table_ = std::vector<Entry>(16);
  int shift_ = 60;
  std::deque<Element> elements_;
};

}  // namespace spatter::ptx
