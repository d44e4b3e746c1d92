#include "kernels/check.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <utility>

#include "patterns/number.hpp"
#include "platform/affinity.hpp"

// The method: go through the accesses that the formula makes, and tick off each cell that holds a
// right value. Every cell must then be ticked or still be poison, which also finds stray writes.
namespace spatter {
namespace {

constexpr double kTicked = -2.0;
constexpr Index kGrain = Index{1} << 16;
constexpr Index kAhead = 32;
constexpr auto kRelaxed = std::memory_order_relaxed;

// The first fault that any thread finds.
class Verdict {
 public:
  bool is_wrong() const { return wrong_.load(kRelaxed); }
  void fail(const std::string& why) {
    if (!wrong_.exchange(true)) why_ = why;
  }
  void raise() const {
    if (is_wrong()) throw WrongResult(why_);
  }

 private:
  std::atomic<bool> wrong_ = false;
  std::string why_;
};

// The position of element j of a repeat in one array.
class Positions {
 public:
  Positions(const Pattern& pattern, const std::optional<Side>& side) : pattern_(pattern) {
    if (!side) return;
    list_ = resolved_indices(*side);
    indices_ = list_.values();
    bases_ = bases_of(*side, pattern.count);
  }

  Index base(Index repeat) const {
    if (!indices_.empty()) return bases_.at(repeat);
    return pattern_.wrap == 1 ? 0 : pattern_.length * (repeat % pattern_.wrap);
  }
  Index offset(Index j) const { return indices_.empty() ? j : indices_[j]; }

 private:
  const Pattern& pattern_;
  IndexList list_;
  std::span<const Index> indices_;
  Bases bases_;
};

struct Repeat {
  Index number;
  Index copy_start;
};

// A dense target is overwritten, so only each worker's last repeat into each slot leaves a trace.
std::vector<Repeat> last_repeats(const Pattern& pattern, const Split& split) {
  std::vector<Repeat> repeats;
  std::vector<Index> last_seen_by(pattern.slots(), -1);
  const Index chunks = ceil_div(pattern.count, split.chunk);
  for (Index worker = 0; worker < std::min(split.workers, chunks); ++worker) {
    Index unseen = pattern.slots();
    const Index last_chunk = worker + (chunks - 1 - worker) / split.workers * split.workers;
    for (Index chunk = last_chunk; chunk >= 0 && unseen > 0; chunk -= split.workers) {
      const Index first = chunk * split.chunk;
      for (Index i = std::min(pattern.count, first + split.chunk) - 1; i >= first && unseen > 0;
           --i) {
        if (std::exchange(last_seen_by[i % pattern.wrap], worker) == worker) continue;
        repeats.push_back({i, worker / split.sharers * split.pitch});
        --unseen;
      }
    }
  }
  return repeats;
}

void require_all_settled(const TargetImage& image, std::span<const int> cpus,
                         std::string_view complaint, double ticked = kTicked) {
  const std::span<const double> values = image.values();
  Verdict verdict;
  parallel_pieces(cpus, std::ssize(values), kGrain, [&](Index begin, Index end) {
    // Counted without a branch, so that it runs at the speed of memory.
    double unsettled = 0;
#pragma omp simd reduction(+ : unsettled)
    for (Index i = begin; i < end; ++i)
      unsettled += values[i] != kPoison && values[i] != ticked ? 1.0 : 0.0;
    for (Index i = begin; unsettled > 0 && !verdict.is_wrong(); ++i) {
      if (values[i] == kPoison || values[i] == ticked) continue;
      const Index position = image.position_of(i);
      const bool outside = position < 0 || position >= image.elements();
      verdict.fail(fmt::format("target[{}] {}", position,
                               outside ? "is outside the array, but was written" : complaint));
    }
  });
  verdict.raise();
}

class SparseCheck {
 public:
  SparseCheck(const Job& job, const Split& split, std::span<const int> cpus)
      : job_(job),
        source_(job.pattern, job.pattern.gather),
        target_(job.pattern, job.pattern.scatter),
        cpus_(cpus) {
    if (!job.pattern.scatter) traced_ = last_repeats(job.pattern, split);
  }

  void operator()(const TargetImage& image, Index passes) const {
    if (job_.kernel->operation != Operation::kAdd) {
      visit(image, [](std::atomic_ref<double> cell, Index source) {
        const double held = cell.load(kRelaxed);
        if (held == static_cast<double>(source + 1)) cell.store(kTicked, kRelaxed);
        return held != kPoison;
      });
      return require_all_settled(image, cpus_, "holds a value that no access puts there");
    }
    // Taking away all that was added must leave poison.
    const Index period = source_period(job_);
    visit(image, [&](std::atomic_ref<double> cell, Index source) {
      return cell.fetch_sub(static_cast<double>(passes * (source % period + 1)), kRelaxed) !=
             kPoison;
    });
    require_all_settled(image, cpus_, "does not hold the sum of what was added to it", kPoison);
  }

 private:
  // `was_written(cell, source position)` is called for every access that leaves a trace.
  template <class Visitor>
  void visit(const TargetImage& image, const Visitor& was_written) const {
    const Index length = job_.pattern.length;
    const Index repeats = traced_.empty() ? job_.pattern.count : std::ssize(traced_);
    Verdict verdict;
    parallel_pieces(cpus_, repeats * length, kGrain, [&](Index begin, Index end) {
      for (Index r = begin / length; r * length < end && !verdict.is_wrong(); ++r) {
        const Repeat repeat = traced_.empty() ? Repeat{r, 0} : traced_[r];
        const Index from = source_.base(repeat.number);
        const Index to = target_.base(repeat.number) + repeat.copy_start;
        for (Index j = std::max<Index>(0, begin - r * length);
             j < std::min(length, end - r * length); ++j) {
          if (j + kAhead < length) image.prefetch(to + target_.offset(j + kAhead));
          double* const cell = image.find(to + target_.offset(j));
          if (cell != nullptr && was_written(std::atomic_ref(*cell), from + source_.offset(j)))
            continue;
          return verdict.fail(fmt::format("target[{}] did not get element {} of repeat {}",
                                          to + target_.offset(j), j, repeat.number));
        }
      }
    });
    verdict.raise();
  }

  const Job& job_;
  Positions source_;
  Positions target_;
  std::vector<Repeat> traced_;
  std::span<const int> cpus_;
};

void check_fields(const Job& job, const std::vector<TargetImage>& images, Index passes,
                  std::span<const int> cpus) {
  constexpr double kTolerance = 1e-11;  // the loops may fuse multiplies and adds
  const FieldKernel& kernel = *job.kernel->fields;
  const FieldRegion region = kernel.region(job.pattern.length);
  Verdict verdict;
  parallel_pieces(cpus, region.points(), kGrain / 16, [&](Index begin, Index end) {
    Index position = 0;
    const FieldReader read = [&](int array, Index offset) {
      return field_value(array, position + offset);
    };
    std::vector<double> expected(kernel.outputs);
    for (Index point = begin; point < end && !verdict.is_wrong(); ++point) {
      position = region.row_start(point / region.row_length) + point % region.row_length;
      kernel.reference(read, kernel.inputs_for(job.arrays), job.pattern.length, expected);
      for (int output = 0; output < kernel.outputs; ++output) {
        const double want = kernel.accumulates
                                ? kPoison + static_cast<double>(passes) * expected[output]
                                : expected[output];
        const double held = std::exchange(*images[output].find(position), kTicked);
        if (std::abs(held - want) <= kTolerance * (1 + std::abs(want))) continue;
        verdict.fail(
            fmt::format("output {} holds {} at element {}, not {}", output, held, position, want));
      }
    }
  });
  verdict.raise();
  for (const TargetImage& image : images)
    require_all_settled(image, cpus, "is on the boundary, but was written");
}

}  // namespace

void check(const Job& job, Workload& workload, const Tuning& tuning, Index passes,
           std::span<const int> cpus) {
  std::optional<SparseCheck> sparse;
  if (job.kernel->fields == nullptr) sparse.emplace(job, workload.split(tuning), cpus);
  for (Index workset = 0; workset < std::min(job.worksets, passes); ++workset) {
    const Index own_passes = ceil_div(passes - workset, job.worksets);
    if (sparse) {
      (*sparse)(workload.target(workset, kTarget), own_passes);
      continue;
    }
    std::vector<TargetImage> outputs;
    outputs.reserve(job.kernel->fields->outputs);
    for (int array = 0; array < job.kernel->fields->outputs; ++array)
      outputs.push_back(workload.target(workset, array));
    check_fields(job, outputs, own_passes, cpus);
  }
}

}  // namespace spatter
