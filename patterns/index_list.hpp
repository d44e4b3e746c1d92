#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace spatter {

using Index = std::int64_t;

/// The most indices in one deck, matrix or generator: 2 GiB of them.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr Index kMostIndices = Index{1} << 12;  // or a fuzzer spends its time filling lists
#else
inline constexpr Index kMostIndices = Index{1} << 28;
#endif

/// An immutable list of indices that is cheap to copy. A generated list is built on first use, so
/// that a case can be sized, and skipped, before anything is allocated.
class IndexList {
 public:
  IndexList() = default;
  explicit IndexList(std::vector<Index> values);

  /// 0, stride, 2 x stride, ..., with `shuffled_pct` percent of them shuffled among themselves.
  static IndexList strided(Index size, Index stride, int shuffled_pct, std::uint64_t seed);

  /// `size` indices from 0 to at most `highest`, which `build` makes.
  static IndexList generated(Index size, Index highest, std::function<std::vector<Index>()> build);

  bool is_generated() const { return build_ != nullptr; }
  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Index lowest() const { return lowest_; }
  Index highest() const { return highest_; }
  /// The step of a list made by strided(), otherwise 0. For sizing only, never for kernels.
  Index stride() const { return stride_; }

  /// Builds the list if need be; the first call must not race with another.
  std::span<const Index> values() const;

 private:
  Index size_ = 0;
  Index lowest_ = 0;
  Index highest_ = 0;
  Index stride_ = 0;
  std::function<std::vector<Index>()> build_;
  std::shared_ptr<std::vector<Index>> values_ = std::make_shared<std::vector<Index>>();
};

}  // namespace spatter
