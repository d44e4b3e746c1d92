#include <fmt/format.h>

#include "kernels/moves/traces.hpp"
#include "kernels/rows/rows.hpp"

namespace spatter {
namespace {

constexpr Sides kGathers{.gathers = true};

// In the order of Terms.
constexpr auto kKernels = std::to_array<Kernel>({
    {"GatherSum", kGathers, Effect::kSums},
    {"SpMV", kGathers, Effect::kSums},
    {"GatherChain", kGathers, Effect::kSums},
});

bool is_weighted(const Job& job) { return terms_of(*job.kernel) == Terms::kWeighted; }

// The terms are whole numbers, as many as keep every sum exact in any order. A factor with `bits`
// is at most 2^(bits + 1), or 1 with none.
struct Factors {
  explicit Factors(const Job& job) : bytes(job.pattern.shape.element_bytes) {
    const int spare = spare_bits(bytes, job.most_terms);
    if (is_weighted(job)) value_bits = std::clamp(spare / 2 - 1, spare >= 2 ? 1 : 0, 4);
    source_bits = std::clamp(spare - (value_bits > 0 ? value_bits + 1 : 0) - 1, 0, kMostWholeBits);
  }

  Fill source(int field, Index lead_in = 0) const {
    return whole_numbers(bytes, source_bits, Index{field} * 37 + lead_in);
  }
  Fill values(Index lead_in = 0) const { return whole_numbers(bytes, value_bits, lead_in); }

  int bytes;
  int value_bits = 0;
  int source_bits;
};

template <class Real>
void check_as(const Job& job, const Arrays& arrays, const CheckedPasses& done) {
  using Cells = Traces<Real>;
  using Word = typename Cells::Word;
  const Cells traces(job.pattern, done.split);
  const IndexList list = offsets_of(job.pattern);
  const std::span offsets = list.values();
  const Factors factors(job);
  const bool has_values = is_weighted(job);
  const Fill values = factors.values(has_values ? arrays.lead_in(done.workset, kValues, 0) : 0);
  check_fields(job, arrays, done.workset, [&](const TargetImage& image, int field) {
    const Fill source = factors.source(field, arrays.lead_in(done.workset, kSource, field));
    traces.visit(image, done.cpus, [&](Word& cell, Index base, Index row, Index column) {
      Real sum = 0;
      for (Index j = offsets[row]; j < offsets[row + 1]; ++j) {
        sum += (has_values ? Cells::real_at(values, j) : 1) *
               Cells::real_at(source, traces.source_of(base, j, column));
      }
      return Cells::tick_if(cell, std::bit_cast<Word>(sum));
    });
    image.require_settled(done.cpus, "does not hold the sum of its bag");
  });
}

class RowFamily final : public Family {
 public:
  RowFamily() : Family("rows", rows_of(kKernels), true) {}

  std::vector<ArraySpec> operands(const Job& job, const Split& widest) const override {
    const Pattern& pattern = job.pattern;
    std::vector<ArraySpec> specs = move_operands(job, widest);
    specs.resize(kRowOperands);
    if (is_weighted(job)) specs[kValues] = {pattern.length, pattern.shape.element_bytes};
    if (!reads_offsets(job)) return specs;
    if (pattern.shape.index_bytes == 4 && pattern.length > INT32_MAX)
      throw Skip(fmt::format("the offset {} does not fit in 32 bits", pattern.length));
    specs[kOffsets] = {pattern.target_length() + 1, pattern.shape.index_bytes, ArraySpec::kIndices};
    specs[kPieces] = {pattern.length / longest_piece(job) * 3, sizeof(Index), ArraySpec::kIndices};
    return specs;
  }

  void survey(Job& job) const override {
    const std::span offsets = job.pattern.offsets.values();
    job.most_terms = offsets.empty() ? std::min(job.pattern.shape.bag, job.pattern.length) : 1;
    for (std::size_t row = 1; row < offsets.size(); ++row)
      job.most_terms = std::max(job.most_terms, offsets[row] - offsets[row - 1]);
    if (spare_bits(job.pattern.shape.element_bytes, job.most_terms) < (is_weighted(job) ? 2 : 0)) {
      throw Skip(fmt::format("a float cannot hold the exact sum of a row of {} terms; use f64",
                             job.most_terms));
    }
  }

  Traffic traffic(const Job& job, Index line, Index cache_bytes) const override {
    const Pattern& pattern = job.pattern;
    const Shape& shape = pattern.shape;
    const Index each = shape.width * shape.fields;
    const Index values = is_weighted(job) ? pattern.elements() : 0;
    const Index rows = pattern.elements() + pattern.target_length() * pattern.count;
    Traffic traffic = move_traffic(job, rows * each + values, line, cache_bytes);
    traffic.flops = 2 * values * each;
    // Like the list, these are read in order, and stay in the cache between repeats.
    const Index offsets =
        reads_offsets(job) ? (pattern.target_length() + 1) * shape.index_bytes : 0;
    traffic.index_bytes += offsets;
    traffic.lines.indices +=
        round_up(offsets, line) + round_up(values / pattern.count * shape.element_bytes, line);
    return traffic;
  }

  void fill_sources(const Job& job, const Arrays& arrays) const override {
    const Factors factors(job);
    for (Index workset = 0; workset < job.worksets; ++workset) {
      for (int field = 0; field < job.pattern.shape.fields; ++field)
        arrays.memory().fill(arrays.slot(workset, kSource, field), factors.source(field));
      if (is_weighted(job)) arrays.memory().fill(arrays.slot(workset, kValues), factors.values());
    }
  }

  void upload_indices(const Job& job, const Arrays& arrays) const override {
    upload_sides(job, arrays);
    if (!reads_offsets(job)) return;
    upload_list(job, arrays, kOffsets, offsets_of(job.pattern).values());
    upload_list(job, arrays, kPieces, pieces_of(job));
  }

  void check(const Job& job, const Arrays& arrays, const CheckedPasses& done) const override {
    (job.pattern.shape.element_bytes == 8 ? check_as<double> : check_as<float>)(job, arrays, done);
  }
};

const RowFamily kFamily;

}  // namespace

Terms terms_of(const Kernel& kernel) { return static_cast<Terms>(&kernel - kKernels.data()); }

}  // namespace spatter
