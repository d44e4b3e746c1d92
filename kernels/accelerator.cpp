#include "kernels/accelerator.hpp"

#include "patterns/number.hpp"

namespace spatter {
namespace {

bool is_worth_packing(const Job& job, Index elements) {
  return job.pattern.scatter && job.pattern.elements() < elements / 3;
}

}  // namespace

Split interleaved_split(const Pattern& pattern, Index threads) {
  return {.workers = std::clamp<Index>(threads / pattern.length, 1, pattern.count),
          .sharers = pattern.slots(),
          .pitch = pattern.length * pattern.slots()};
}

TargetImage TargetFetcher::fetch(const Job& job, Index elements) {
  if (!is_worth_packing(job, elements)) {
    TargetImage image = TargetImage::whole(elements);
    download(image.values());
    return image;
  }
  const Index cells = elements + 2 * TargetImage::kGuard;
  const Index words = ceil_div(cells, 64);
  std::vector<std::uint64_t> written(words);
  mark(cells, written);
  TargetImage image = TargetImage::packed(elements, std::move(written));
  if (!image.values().empty()) pack(words, image.group_starts(), image.values());
  return image;
}

TargetFetcher::Room TargetFetcher::room(const Job& job, Index elements) {
  if (!is_worth_packing(job, elements)) return {0, 8 * elements};
  const Index bytes =
      elements / 7 + 8 * job.pattern.elements();  // a bit and a little for each cell
  return {bytes, bytes};
}

}  // namespace spatter
