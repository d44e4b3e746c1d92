#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "kernels/arrays/arrays.hpp"
#include "kernels/verdict.hpp"
#include "platform/affinity.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

constexpr Index kElementBytes = sizeof(double);

Index lines_written(const GridRegion& region, Index line) {
  if (region.rows == 1) {
    return (kElementBytes * (region.first + region.row_length) - 1) / line -
           kElementBytes * region.first / line + 1;
  }
  // One plane's points are a pattern, which is replayed plane by plane.
  std::vector<Index> plane;
  plane.reserve(region.rows * region.row_length);
  for (Index point = 0; point < region.rows * region.row_length; ++point)
    plane.push_back(region.row_start(point / region.row_length) + point % region.row_length);
  return groups_touched({.indices = IndexList(std::move(plane)), .deltas = {region.plane_pitch}},
                        region.planes, line / kElementBytes);
}

class ArrayFamily final : public Family {
 public:
  ArrayFamily() : Family("arrays", rows_of(array_kernels()), false) {}

  std::vector<ArraySpec> operands(const Job& job, const Split& /*widest*/) const override {
    const ArrayKernel& kernel = array_kernel_of(job);
    const Index elements = kernel.region(job.pattern.length).elements;
    return {{elements, kElementBytes, ArraySpec::kWritten, kernel.outputs},
            {elements, kElementBytes, ArraySpec::kRead, kernel.inputs_of(job)}};
  }

  Traffic traffic(const Job& job, Index line, Index /*cache_bytes*/) const override {
    const ArrayKernel& kernel = array_kernel_of(job);
    const GridRegion region = kernel.region(job.pattern.length);
    const Index reads = kernel.inputs_of(job) * kernel.reads(job.pattern.length);
    const Index writes = kernel.outputs * region.points();
    return {
        .bytes_moved = kElementBytes * (reads + writes * (kernel.effect == Effect::kAdds ? 2 : 1)),
        .accesses = region.points(),
        .lines = {kernel.inputs_of(job) * round_up(kElementBytes * region.elements, line),
                  kernel.outputs * lines_written(region, line) * line}};
  }

  void fill_sources(const Job& job, const Arrays& arrays) const override {
    constexpr Index kPiece = 1 << 18;
    std::vector<double> values;
    for (Index workset = 0; workset < job.worksets; ++workset) {
      for (int input = 0; input < arrays.spec(kInputs).fields; ++input) {
        const Region slot = arrays.slot(workset, kInputs, input);
        arrays.memory().fill(slot, {});  // pieces alone would scatter the pages over NUMA nodes
        for (Index begin = 0; begin < slot.elements; begin += kPiece) {
          values.resize(std::min(kPiece, slot.elements - begin));
          for (Index i = 0; i < std::ssize(values); ++i) values[i] = input_value(input, begin + i);
          arrays.memory().upload(slot.part(begin, begin + std::ssize(values)), values.data());
        }
      }
    }
  }

  void check(const Job& job, const Arrays& arrays, const CheckedPasses& done) const override {
    constexpr double kTolerance = 1e-11;  // the loops may fuse multiplies and adds
    const ArrayKernel& kernel = array_kernel_of(job);
    const GridRegion region = kernel.region(job.pattern.length);
    std::vector<Index> lead_ins(kernel.inputs_of(job));
    for (int input = 0; input < std::ssize(lead_ins); ++input)
      lead_ins[input] = arrays.lead_in(done.workset, kInputs, input);
    std::vector<TargetImage> images;
    images.reserve(kernel.outputs);
    for (int output = 0; output < kernel.outputs; ++output)
      images.push_back(arrays.memory().fetch(arrays.at(done.workset, kOutputs, output), INT64_MAX));

    Verdict verdict;
    parallel_pieces(done.cpus, region.points(), 4096, [&](Index begin, Index end) {
      Index position = 0;
      const InputReader read = [&](int input, Index offset) {
        return input_value(input, lead_ins[input] + position + offset);
      };
      std::vector<double> expected(kernel.outputs);
      for (Index point = begin; point < end && !verdict.is_wrong(); ++point) {
        position = region.row_start(point / region.row_length) + point % region.row_length;
        kernel.reference(read, kernel.inputs_of(job), job.pattern.length, expected);
        for (int output = 0; output < kernel.outputs; ++output) {
          const double want = kernel.effect == Effect::kAdds
                                  ? kPoison + static_cast<double>(done.passes) * expected[output]
                                  : expected[output];
          const double held =
              std::exchange(*images[output].find<double>(position), TargetImage::kTicked);
          if (std::abs(held - want) <= kTolerance * (1 + std::abs(want))) continue;
          verdict.fail(fmt::format("output {} holds {} at element {}, not {}", output, held,
                                   position, want));
        }
      }
    });
    verdict.raise();
    for (const TargetImage& image : images)
      image.require_settled(done.cpus, "is on the boundary, but was written");
  }
};

const ArrayFamily kFamily;

}  // namespace
}  // namespace spatter
