#include "patterns/index_list.hpp"

#include <algorithm>

#include "patterns/shuffle.hpp"
#include "text/number.hpp"

namespace spatter {

IndexList::IndexList(std::vector<Index> values) : size_(std::ssize(values)) {
  if (!values.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(values);
    lowest_ = lowest;
    highest_ = highest;
  }
  *values_ = std::move(values);
}

IndexList IndexList::generated(Index size, Index highest,
                               std::function<std::vector<Index>()> build) {
  IndexList list;
  list.size_ = size;
  list.highest_ = highest;
  list.build_ = std::move(build);
  return list;
}

IndexList IndexList::strided(Index size, Index stride, int shuffled_pct, std::uint64_t seed) {
  IndexList list = generated(size, checked_multiply(size - 1, stride), [=] {
    std::vector<Index> values(size);
    for (Index i = 0; i < size; ++i) values[i] = i * stride;
    shuffle_some(values, shuffled_pct, seed);
    return values;
  });
  list.stride_ = stride;
  return list;
}

std::span<const Index> IndexList::values() const {
  if (values_->empty() && build_) *values_ = build_();
  return *values_;
}

}  // namespace spatter
