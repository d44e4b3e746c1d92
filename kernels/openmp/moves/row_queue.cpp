#include "kernels/openmp/moves/row_queue.hpp"

namespace spatter {
namespace {

constexpr Index kListDistance = 512;

template <class Entry>
void read_offsets(const void* list, const void* inner, Index base, Index begin, Index count,
                  Index row_bytes, Index* offsets) {
  const auto* const entries = static_cast<const Entry*>(list);
  if (list == nullptr) {
    for (Index k = 0; k < count; ++k) offsets[k] = (base + begin + k) * row_bytes;
    return;
  }
  const Entry* const in_order = static_cast<const Entry*>(inner != nullptr ? inner : list) + begin;
  for (Index k = 0; k < count; k += 64 / sizeof(Entry)) prefetch<1>(in_order, k, kListDistance);
  if (inner != nullptr) {
    for (Index k = 0; k < count; ++k) offsets[k] = (base + entries[in_order[k]]) * row_bytes;
  } else {
    for (Index k = 0; k < count; ++k) offsets[k] = (base + in_order[k]) * row_bytes;
  }
}

}  // namespace

RowQueue::RowQueue(Mover mover, const Operands& operands, const Prefetch& prefetch)
    : mover_(mover),
      operands_(operands),
      level_(prefetch.level),
      ahead_(rows_ahead(operands.shape, prefetch.distance)) {}

void RowQueue::push(const Span& span, Index begin, Index end) {
  const Operands& o = operands_;
  const auto read = o.shape.index_bytes == 8 ? read_offsets<Index> : read_offsets<std::int32_t>;
  while (begin < end) {
    const Index count = std::min(end - begin, kBatch + ahead_ - size_);
    read(o.gather, o.inner, span.source, begin, count, o.shape.row_bytes(), &from_[size_]);
    read(o.scatter, o.inner, span.target, begin, count, o.shape.row_bytes(), &to_[size_]);
    begin += count;
    size_ += count;
    if (size_ < kBatch + ahead_) return;
    mover_(o, from_.data(), to_.data(), kBatch, ahead_, level_);
    std::memmove(from_.data(), &from_[kBatch], ahead_ * sizeof(Index));
    std::memmove(to_.data(), &to_[kBatch], ahead_ * sizeof(Index));
    size_ = ahead_;
  }
}

void RowQueue::finish() {
  if (size_ == 0) return;
  std::fill_n(&from_[size_], ahead_, from_[size_ - 1]);
  std::fill_n(&to_[size_], ahead_, to_[size_ - 1]);
  mover_(operands_, from_.data(), to_.data(), size_, ahead_, level_);
  size_ = 0;
}

}  // namespace spatter
