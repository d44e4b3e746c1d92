#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "allocators/layout.hpp"
#include "patterns/index_list.hpp"

namespace spatter {

/// A target array and its guards, as the host sees them. From a device that wrote few cells only
/// those travel: a bit for every cell, and the values that are not poison.
class TargetImage {
 public:
  static constexpr Index kGuard = Layout::kGuard;
  static constexpr Index kWordsPerGroup = 8;

  /// Of host memory, which must outlive it.
  static TargetImage in_place(double* array, Index elements);
  /// Room for every cell, guards included; the caller fills values().
  static TargetImage whole(Index elements);
  /// Room for the cells whose bits are set; the caller fills values(), in order.
  static TargetImage packed(Index elements, std::vector<std::uint64_t> written);

  TargetImage(TargetImage&&) = default;
  TargetImage& operator=(TargetImage&&) = default;

  Index elements() const { return elements_; }
  std::span<double> values() const { return values_; }
  /// Of a packed image: where in values() each group of kWordsPerGroup words starts.
  std::span<const Index> group_starts() const { return starts_; }

  /// Null for a cell that was left out because it holds poison.
  double* find(Index position) const {
    const Index cell = position + kGuard;
    if (written_.empty()) return &values_[cell];
    const Index word = cell / 64;
    const std::uint64_t bit = std::uint64_t{1} << cell % 64;
    if ((written_[word] & bit) == 0) return nullptr;
    Index place = starts_[word / kWordsPerGroup] + std::popcount(written_[word] & (bit - 1));
    for (Index earlier = word - word % kWordsPerGroup; earlier < word; ++earlier) {
      place += std::popcount(written_[earlier]);
    }
    return &values_[place];
  }

  /// Asks the cache for what find() will read first.
  void prefetch(Index position) const {
    if (written_.empty()) return __builtin_prefetch(&values_[position + kGuard]);
    __builtin_prefetch(&written_[(position + kGuard) / 64]);
  }

  /// The position in the array of values()[place].
  Index position_of(Index place) const;

 private:
  explicit TargetImage(Index elements) : elements_(elements) {}
  void own(Index values);

  Index elements_;
  std::span<double> values_;
  std::unique_ptr<double[]> storage_;
  std::vector<std::uint64_t> written_;
  std::vector<Index> starts_;
};

}  // namespace spatter
