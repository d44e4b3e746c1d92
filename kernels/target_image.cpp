#include "kernels/target_image.hpp"

#include <fmt/format.h>

#include <cstring>

#include "kernels/fill.hpp"
#include "kernels/verdict.hpp"
#include "platform/affinity.hpp"

namespace spatter {
namespace {

// The first of `cells` [begin, end) whose bits are neither poison nor `settled`, or `end`.
template <class Real, class Word>
Index first_unsettled(const std::byte* cells, Index begin, Index end, double settled) {
  const auto poison = std::bit_cast<Word>(static_cast<Real>(kPoison));
  const auto allowed = std::bit_cast<Word>(static_cast<Real>(settled));
  // Both values are powers of two, so they differ in their upper 32 bits alone. Comparing halves
  // needs no 64-bit vector comparison, which baseline x86 lacks.
  constexpr int kShift = 8 * (sizeof(Word) - 4);
  const auto flaw = [&](Index i) -> std::uint32_t {
    Word word;
    std::memcpy(&word, cells + i * sizeof word, sizeof word);
    const auto upper = static_cast<std::uint32_t>(word >> kShift);
    const auto lower = kShift > 0 ? static_cast<std::uint32_t>(word) : 0;
    return lower | (static_cast<std::uint32_t>(upper != poison >> kShift) &
                    static_cast<std::uint32_t>(upper != allowed >> kShift));
  };
  std::uint32_t flaws = 0;
  for (Index i = begin; i < end; ++i) flaws |= flaw(i);  // no branch, so it runs at memory's speed
  if (flaws == 0) return end;
  while (flaw(begin) == 0) ++begin;
  return begin;
}

}  // namespace

Region with_guards(const Region& array) {
  const Index guard = Layout::kGuardBytes / array.element_bytes;
  return array.part(-guard, array.elements + guard);
}

TargetImage TargetImage::in_place(void* first, const Region& array) {
  TargetImage image(array);
  image.cells_ = {static_cast<std::byte*>(first) - Layout::kGuardBytes,
                  static_cast<std::size_t>(with_guards(array).bytes())};
  return image;
}

TargetImage TargetImage::whole(const Region& array) {
  TargetImage image(array);
  image.own(with_guards(array).elements);
  return image;
}

TargetImage TargetImage::packed(const Region& array, std::vector<std::uint64_t> written) {
  TargetImage image(array);
  Index total = 0;
  for (Index word = 0; word < std::ssize(written); ++word) {
    if (word % kWordsPerGroup == 0) image.starts_.push_back(total);
    total += std::popcount(written[word]);
  }
  image.written_ = std::move(written);
  image.own(total);
  return image;
}

void TargetImage::own(Index cells) {
  const auto bytes = static_cast<std::size_t>(cells * cell_bytes_);
  storage_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  cells_ = {storage_.get(), bytes};
}

Index TargetImage::position_of(Index place) const {
  if (written_.empty()) return place - guard_;
  Index word = 0;
  for (; place >= std::popcount(written_[word]); ++word) place -= std::popcount(written_[word]);
  std::uint64_t bits = written_[word];
  for (; place > 0; --place) bits &= bits - 1;
  return word * 64 + std::countr_zero(bits) - guard_;
}

void TargetImage::require_settled(std::span<const int> cpus, std::string_view complaint,
                                  double settled) const {
  const auto search = cell_bytes_ == 8 ? first_unsettled<double, std::uint64_t>
                                       : first_unsettled<float, std::uint32_t>;
  Verdict verdict;
  parallel_pieces(cpus, std::ssize(cells_) / cell_bytes_, 1 << 16, [&](Index begin, Index end) {
    if (verdict.is_wrong()) return;
    const Index place = search(cells_.data(), begin, end, settled);
    if (place == end) return;
    const Index position = position_of(place);
    const bool outside = position < 0 || position >= elements_;
    verdict.fail(fmt::format("target[{}] {}", position,
                             outside ? "is outside the array, but was written" : complaint));
  });
  verdict.raise();
}

}  // namespace spatter
