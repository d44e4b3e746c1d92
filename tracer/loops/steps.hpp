#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tracer/log/trace.hpp"

namespace spatter::tracer {

inline constexpr Word kLineBytes = 64;

constexpr Word mixed(Word digest, Word value) {
  return (std::rotl(digest, 23) ^ value) * 0x9E37'79B9'7F4A'7C15 + 1;
}

/// The addresses from `low` to `high`, both included.
struct Span {
  Word low = ~Word{0}, high = 0;

  void add(Word value) { low = std::min(low, value), high = std::max(high, value); }
  bool holds(Word value) const { return low <= value && value <= high; }
  bool meets(const Span& other) const { return low <= other.high && other.low <= high; }
};

/// Counts how a sequence of accesses of `size` bytes moves. A step is a stay, a slide (to the next
/// element, or back into the stretch just slid over), or a jump.
class Steps {
 public:
  explicit Steps(Word size) : size_(size) {}

  /// The next access lies anywhere: it is another thread's.
  void start_again() { stretch_ = {}; }
  /// Accesses at `first`, and `count` - 1 more that are `step` apart.
  void add(Word first, Word count = 1, Word step = 0);

  const Span& span() const { return span_; }
  /// It stays on one cache line, or hardly ever moves.
  bool is_scalar() const;
  bool ever_stays() const { return stays_ != 0; }
  /// At most one step in `many` is not a slide.
  bool only_slides(Word many) const { return (stays_ + jumps_) * many <= slides_; }
  /// The stretches between jumps are long, or fill a line and lie close together.
  bool is_contiguous() const;
  /// Nearly all jumps have one length.
  bool is_strided() const { return votes_ * 10 >= jumps_ * 7; }

 private:
  void move(Word step, Word count);

  Word size_;
  Word at_ = 0;
  Span span_, stretch_;
  Word stays_ = 0, slides_ = 0, jumps_ = 0, near_jumps_ = 0;
  Word favourite_ = 0, votes_ = 0;
};

/// What all of a site's logs say.
struct Survey {
  Steps steps;
  /// Equal for sites that make the same steps on the same threads, from any first address.
  Word likeness;
};
Survey survey_of(const Site& site);

/// The bytes of the distinct cache lines that the sites' logs touch.
Word footprint_of(const std::vector<const Site*>& sites);

}  // namespace spatter::tracer
