#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "allocators/layout.hpp"
#include "patterns/index_list.hpp"

namespace spatter {

/// A target does not hold what the kernel's formula says.
class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `array` and the guards on both sides of it.
Region with_guards(const Region& array);

/// A target array and its guards, as the host sees them. From a device that wrote few cells only
/// those travel: a bit for every cell, and the values that are not poison.
///
/// A check ticks off each cell that holds a right value. Every cell must then be ticked or still
/// be poison, which also finds stray writes.
class TargetImage {
 public:
  static constexpr Index kWordsPerGroup = 8;
  static constexpr double kTicked = -2.0;

  /// Of host memory, which must outlive it. `first` is the array's first element.
  static TargetImage in_place(void* first, const Region& array);
  /// Room for every cell, guards included; the caller fills cells().
  static TargetImage whole(const Region& array);
  /// Room for the cells whose bits are set; the caller fills cells(), in order.
  static TargetImage packed(const Region& array, std::vector<std::uint64_t> written);

  Index elements() const { return elements_; }
  std::span<std::byte> cells() const { return cells_; }
  /// Of a packed image: where among its cells each group of kWordsPerGroup words starts.
  std::span<const Index> group_starts() const { return starts_; }

  /// `Cell` has the size of an element. Null for a cell that was left out because it holds poison.
  template <class Cell>
  Cell* find(Index position) const {
    auto* const cells = reinterpret_cast<Cell*>(cells_.data());
    const Index cell = position + guard_;
    if (written_.empty()) return cells + cell;
    const Index word = cell / 64;
    const std::uint64_t bit = std::uint64_t{1} << cell % 64;
    if ((written_[word] & bit) == 0) return nullptr;
    Index place = starts_[word / kWordsPerGroup] + std::popcount(written_[word] & (bit - 1));
    for (Index earlier = word - word % kWordsPerGroup; earlier < word; ++earlier) {
      place += std::popcount(written_[earlier]);
    }
    return cells + place;
  }

  /// Asks the cache for what find() will read first.
  void prefetch(Index position) const {
    if (written_.empty()) return __builtin_prefetch(&cells_[(position + guard_) * cell_bytes_]);
    __builtin_prefetch(&written_[(position + guard_) / 64]);
  }

  /// The position in the array of cell number `place`.
  Index position_of(Index place) const;

  /// Throws WrongResult, with `complaint` about the cell, unless each holds poison or `settled`.
  void require_settled(std::span<const int> cpus, std::string_view complaint,
                       double settled = kTicked) const;

 private:
  explicit TargetImage(const Region& array)
      : elements_(array.elements),
        cell_bytes_(array.element_bytes),
        guard_(Layout::kGuardBytes / array.element_bytes) {}
  void own(Index cells);

  Index elements_;
  Index cell_bytes_;
  Index guard_;
  std::span<std::byte> cells_;
  std::unique_ptr<std::byte[]> storage_;
  std::vector<std::uint64_t> written_;
  std::vector<Index> starts_;
};

}  // namespace spatter
