#include "kernels/target_image.hpp"

namespace spatter {

TargetImage TargetImage::in_place(double* array, Index elements) {
  TargetImage image(elements);
  image.values_ = {array - kGuard, array + elements + kGuard};
  return image;
}

TargetImage TargetImage::whole(Index elements) {
  TargetImage image(elements);
  image.own(elements + 2 * kGuard);
  return image;
}

TargetImage TargetImage::packed(Index elements, std::vector<std::uint64_t> written) {
  TargetImage image(elements);
  Index total = 0;
  for (Index word = 0; word < std::ssize(written); ++word) {
    if (word % kWordsPerGroup == 0) image.starts_.push_back(total);
    total += std::popcount(written[word]);
  }
  image.written_ = std::move(written);
  image.own(total);
  return image;
}

void TargetImage::own(Index values) {
  storage_ = std::make_unique_for_overwrite<double[]>(values);
  values_ = {storage_.get(), static_cast<std::size_t>(values)};
}

Index TargetImage::position_of(Index place) const {
  if (written_.empty()) return place - kGuard;
  Index word = 0;
  for (; place >= std::popcount(written_[word]); ++word) place -= std::popcount(written_[word]);
  std::uint64_t bits = written_[word];
  for (; place > 0; --place) bits &= bits - 1;
  return word * 64 + std::countr_zero(bits) - kGuard;
}

}  // namespace spatter
