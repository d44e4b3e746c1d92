#pragma once

#include <fmt/format.h>

#include <atomic>

#include "kernels/moves/operands.hpp"
#include "kernels/verdict.hpp"
#include "platform/affinity.hpp"
#include "text/number.hpp"

// For checks: goes through the cells of a target in which the formula's accesses leave a trace.
namespace spatter {

/// The row that access j of a repeat reaches in one array.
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

/// A dense target is overwritten, so only each worker's last repeat into each slot leaves a trace.
std::vector<Repeat> last_repeats(const Pattern& pattern, const Split& split);

template <class Real>
class Traces {
 public:
  using Word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  static constexpr Word kPoisonBits = std::bit_cast<Word>(static_cast<Real>(kPoison));

  Traces(const Pattern& pattern, const Split& split)
      : pattern_(pattern),
        source_(pattern, pattern.gather, pattern.length),
        target_(pattern, pattern.scatter, pattern.target_length()) {
    if (!pattern.scatter) traced_ = last_repeats(pattern, split);
  }

  static Real real_at(const Fill& values, Index position) {
    return std::bit_cast<Real>(static_cast<Word>(values.at(position)));
  }

  /// The element of the source that access j of the repeat at `base` reads.
  Index source_of(Index base, Index j, Index column) const {
    return (base + source_.offset(j)) * pattern_.shape.width + column;
  }

  /// Any one of a cell's writers may have been the last. Returns whether the cell was written.
  static bool tick_if(Word& cell, Word expected) {
    const std::atomic_ref shared(cell);
    const Word held = shared.load(std::memory_order_relaxed);
    if (held == expected) shared.store(kTickedBits, std::memory_order_relaxed);
    return held != kPoisonBits;
  }

  /// Calls `was_written(cell, source's base, j, column)` for each element of every row j of the
  /// target that a repeat leaves a trace in.
  template <class Visitor>
  void visit(const TargetImage& image, std::span<const int> cpus,
             const Visitor& was_written) const {
    const Index length = pattern_.target_length();
    const Index width = pattern_.shape.width;
    const Index repeats = traced_.empty() ? pattern_.count : std::ssize(traced_);
    const Index grain = ceil_div(kGrain, width * ceil_div(pattern_.length, length));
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

 private:
  static constexpr Word kTickedBits = std::bit_cast<Word>(static_cast<Real>(TargetImage::kTicked));
  static constexpr Index kGrain = Index{1} << 16;
  static constexpr Index kAhead = 32;

  const Pattern& pattern_;
  Positions source_;
  Positions target_;
  std::vector<Repeat> traced_;
};

/// Calls `check(image, field)` for each field of the target, and names the field of a WrongResult.
void check_fields(const Job& job, const Arrays& arrays, Index workset,
                  const std::function<void(const TargetImage&, int)>& check);

}  // namespace spatter
