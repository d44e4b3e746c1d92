#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "kernels/moves/operands.hpp"
#include "kernels/verdict.hpp"
#include "platform/affinity.hpp"
#include "text/number.hpp"

// Goes through the accesses that the formula makes, and ticks off the cells that hold their values.
namespace spatter {
namespace {

constexpr Index kGrain = Index{1} << 16;
constexpr Index kAhead = 32;

// The row that access j of a repeat reaches in one array.
class Positions {
 public:
  Positions(const Pattern& pattern, const std::optional<Side>& side, Index dense_length)
      : wrap_(pattern.wrap), dense_length_(dense_length) {
    if (!side) return;
    list_ = resolved_indices(*side);
    indices_ = list_.values();
    bases_ = bases_of(*side, pattern.count);
  }

  Index base(Index repeat) const {
    if (!indices_.empty()) return bases_.at(repeat);
    return wrap_ == 1 ? 0 : dense_length_ * (repeat % wrap_);
  }
  Index offset(Index j) const { return indices_.empty() ? j : indices_[j]; }

 private:
  Index wrap_;
  Index dense_length_;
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

// `Word` holds the bits of a `Real`.
template <class Real, class Word>
class MoveCheck {
 public:
  MoveCheck(const Job& job, const CheckedPasses& done)
      : job_(job),
        done_(done),
        source_(job.pattern, job.pattern.gather, job.pattern.length),
        target_(job.pattern, job.pattern.scatter, job.pattern.target_length()) {
    if (!job.pattern.scatter) traced_ = last_repeats(job.pattern, done.split);
  }

  void operator()(const TargetImage& image, const Fill values) const {
    switch (job_.kernel->effect) {
      case Effect::kAssigns:
      case Effect::kExchanges:
        return check_assigned(image, values);
      case Effect::kAdds:
        return check_added(image, values);
      case Effect::kSums:
        return check_summed(image, values);
    }
    throw std::logic_error("the check does not know this kernel's effect");
  }

 private:
  static constexpr Word kPoisonBits = std::bit_cast<Word>(static_cast<Real>(kPoison));
  static constexpr Word kTickedBits = std::bit_cast<Word>(static_cast<Real>(TargetImage::kTicked));

  static Real real_at(const Fill& values, Index position) {
    return std::bit_cast<Real>(static_cast<Word>(values.at(position)));
  }

  // Any one of a cell's writers may have been the last.
  static bool tick_if(Word& cell, Word expected) {
    const std::atomic_ref shared(cell);
    const Word held = shared.load(std::memory_order_relaxed);
    if (held == expected) shared.store(kTickedBits, std::memory_order_relaxed);
    return held != kPoisonBits;
  }

  void check_assigned(const TargetImage& image, const Fill values) const {
    const Index width = job_.pattern.shape.width;
    visit(image, done_.cpus, [=, this](Word& cell, Index from, Index j, Index column) {
      return tick_if(cell,
                     static_cast<Word>(values.at((from + source_.offset(j)) * width + column)));
    });
    image.require_settled(done_.cpus, "holds a value that no access puts there");
  }

  // Taking away all that was added must leave poison. Where adds meet, one thread takes them away.
  void check_added(const TargetImage& image, const Fill values) const {
    const Index width = job_.pattern.shape.width;
    const auto passes = static_cast<Real>(done_.passes);
    visit(image, job_.several_writers ? done_.cpus.first(1) : done_.cpus,
          [=, this](Word& cell, Index from, Index j, Index column) {
            const Real added =
                passes * real_at(values, (from + source_.offset(j)) * width + column);
            return std::exchange(cell, std::bit_cast<Word>(std::bit_cast<Real>(cell) - added)) !=
                   kPoisonBits;
          });
    image.require_settled(done_.cpus, "does not hold the sum of what was added to it", kPoison);
  }

  void check_summed(const TargetImage& image, const Fill values) const {
    const Shape& shape = job_.pattern.shape;
    // The terms are small whole numbers, so the sum is exact in any order.
    visit(image, done_.cpus, [&](Word& cell, Index from, Index bag, Index column) {
      Real sum = 0;
      for (Index j = bag * shape.bag; j < std::min(job_.pattern.length, (bag + 1) * shape.bag); ++j)
        sum += real_at(values, (from + source_.offset(j)) * shape.width + column);
      return tick_if(cell, std::bit_cast<Word>(sum));
    });
    image.require_settled(done_.cpus, "does not hold the sum of its bag");
  }

  // Calls `was_written(cell, source's base, j, column)` for each element of every row j of the
  // target that a repeat leaves a trace in.
  template <class Visitor>
  void visit(const TargetImage& image, std::span<const int> cpus,
             const Visitor& was_written) const {
    const Index length = job_.pattern.target_length();
    const Index width = job_.pattern.shape.width;
    const Index repeats = traced_.empty() ? job_.pattern.count : std::ssize(traced_);
    const Index grain = ceil_div(kGrain, width * job_.pattern.shape.bag);
    Verdict verdict;
    parallel_pieces(cpus, repeats * length, grain, [&](Index begin, Index end) {
      for (Index r = begin / length; r * length < end && !verdict.is_wrong(); ++r) {
        const Repeat repeat = traced_.empty() ? Repeat{r, 0} : traced_[r];
        const Index from = source_.base(repeat.number);
        const Index to = target_.base(repeat.number) + repeat.copy_start;
        for (Index j = std::max<Index>(0, begin - r * length);
             j < std::min(length, end - r * length); ++j) {
          if (j + kAhead < length) image.prefetch((to + target_.offset(j + kAhead)) * width);
          const Index row = (to + target_.offset(j)) * width;
          for (Index column = 0; column < width; ++column) {
            Word* const cell = image.find<Word>(row + column);
            if (cell != nullptr && was_written(*cell, from, j, column)) continue;
            return verdict.fail(fmt::format("target[{}] did not get element {} of repeat {}",
                                            row + column, j, repeat.number));
          }
        }
      }
    });
    verdict.raise();
  }

  const Job& job_;
  const CheckedPasses& done_;
  Positions source_;
  Positions target_;
  std::vector<Repeat> traced_;
};

template <class Check>
void check_fields(const Job& job, const Arrays& arrays, const CheckedPasses& done) {
  const Check check(job, done);
  const int fields = job.pattern.shape.fields;
  for (int field = 0; field < fields; ++field) {
    Fill values = source_values(job, field);
    values.phase += arrays.lead_in(done.workset, kSource, field);
    try {
      check(arrays.memory().fetch(arrays.at(done.workset, kTarget, field),
                                  job.pattern.elements_scattered()),
            values);
    } catch (const WrongResult& wrong) {
      if (fields == 1) throw;
      throw WrongResult(fmt::format("field {}: {}", field, wrong.what()));
    }
  }
}

}  // namespace

void check_moves(const Job& job, const Arrays& arrays, const CheckedPasses& done) {
  if (job.pattern.shape.element_bytes == 8)
    return check_fields<MoveCheck<double, std::uint64_t>>(job, arrays, done);
  check_fields<MoveCheck<float, std::uint32_t>>(job, arrays, done);
}

}  // namespace spatter
