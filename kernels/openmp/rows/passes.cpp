#include <fmt/format.h>

#include "kernels/openmp/dealing.hpp"
#include "kernels/openmp/host_memory.hpp"
#include "kernels/openmp/rows/balance.hpp"
#include "kernels/openmp/rows/loops.hpp"
#include "kernels/rows/rows.hpp"

namespace spatter {
namespace {

/// One tuning's loop, over any rows of a repeat.
struct Summer {
  WholeRows whole;  // or else
  SumTile tiled;
  bool is_staged;
  Index tile;  // rows that are summed in one field before the next field's turn
  Lookahead ahead;

  void operator()(const Operands& o, const RowOperands& rows, const Span& span, Index begin,
                  Index end) const {
    if (whole != nullptr) return whole(o, rows, span, begin, end);
    const Index bytes = o.shape.row_bytes();
    RowTile own{{{nullptr, nullptr, o.gather, nullptr, nullptr}, 0, 0, bytes, ahead},
                rows,
                o.shape.bag,
                span.length};
    if (is_staged) add_stage(own);
    for (own.begin = begin; own.begin < end; own.begin = own.end) {
      own.end = std::min(end, (own.begin / tile + 1) * tile);
      for (int field = 0; field < o.shape.fields; ++field) {
        own.arrays.source = static_cast<const char*>(o.source[field]) + span.source * bytes;
        own.arrays.target = static_cast<char*>(o.target[field]) + (span.target + own.begin) * bytes;
        tiled(own);
      }
    }
  }
};

template <class T>
void add_row(void* sums, const void* terms, Index width) {
  for (Index k = 0; k < width; ++k) static_cast<T*>(sums)[k] += static_cast<const T*>(terms)[k];
}

class RowPasses final : public Passes {
 public:
  RowPasses(const Team& team, const Job& job, const Arrays& arrays)
      : team_(team),
        job_(job),
        pattern_(job.pattern),
        walks_(job.pattern),
        terms_(terms_of(*job.kernel)),
        by_list_(splits_list(job.pattern, team.size())),
        is_scalar_(reads_offsets(job) && pattern_.shape.width == 1) {
    for (Index workset = 0; workset < job.worksets; ++workset) {
      worksets_.push_back({operands_of(job, arrays, workset), row_operands_of(arrays, workset),
                           walks_.walk(kSource, arrays, workset), walks_.walk(kTarget)});
    }
    if (!by_list_ || !reads_offsets(job)) return;
    balanced_ =
        balanced_shares(offsets_of(pattern_).values(), team.size(), terms_ != Terms::kChained);
    if (std::ranges::any_of(balanced_, [](const RowShare& s) { return s.head.end > 0; }))
      heads_.resize(team.size() * head_bytes());
  }

  Choices choices() const override {
    Choices choices{{}, {8}, {0}, {1}, {2, 1, Tuning::kNonTemporal}, {64, 32, 128, 256}};
    for (const std::string_view variant :
         {"prefetch", "stream-prefetch", "scalar", "simd", "stream", "plain"}) {
      if (has(variant)) choices.variants.push_back(variant);
    }
    if (pattern_.shape.fields > 1) choices.vecs = {32, 16, 8};
    if (is_scalar_ && terms_ != Terms::kChained) choices.vecs.push_back(kLargestVec);
    // Where some rows miss more than others, chunks that take turns even that out.
    if (by_list_ && reads_offsets(job_) && team_.size() > 1) choices.blocks = {0, 256};
    if (pattern_.shape.row_bytes() <= 64) choices.prefetch_distances.pop_back();
    return choices;
  }

  void require(const Tuning& tuning) override {
    if (tuning.parts > 1) throw Skip("a sum of rows has one stream");
    if (!has(tuning.variant))
      throw Skip(fmt::format("the variant '{}' does not apply to this kernel", tuning.variant));
  }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    const Summer sum = summer_for(tuning);
    const Index chunk = chunk_of(tuning);
    const Split dealt = split(tuning);
    const bool is_balanced = !balanced_.empty() && tuning.variant != "plain" && tuning.block == 0;
    return team_.run([&](int thread) {
      for (Index pass = 0; pass < passes; ++pass) {
        const Workset& w = worksets_[(workset + pass) % job_.worksets];
        if (!by_list_) sum_repeats(sum, w, thread, dealt);
        for (Index repeat = 0; by_list_ && repeat < pattern_.count; ++repeat) {
          const Span span{pattern_.length, walks_.start_of(kSource, repeat),
                          walks_.start_of(kTarget, repeat)};
          if (is_balanced) sum_share(sum, w, span, thread);
          for (Index row = thread * chunk; !is_balanced && row < rows();
               row += team_.size() * chunk)
            sum(w.operands, w.rows, span, row, std::min(rows(), row + chunk));
        }
      }
    });
  }

  Split split(const Tuning& tuning) const override {
    return by_list_ ? Split() : split_of_repeats(pattern_, team_.size(), tuning);
  }

 private:
  struct Workset {
    Operands operands;
    RowOperands rows;
    Walk source;
    Walk target;
  };

  Index rows() const { return pattern_.target_length(); }
  Index head_bytes() const {
    return round_up(pattern_.shape.row_bytes() * pattern_.shape.fields, 64) + 128;
  }

  // A prefetch would not wait, so a chain has only the plain loop, and that with its work balanced.
  bool has(std::string_view variant) const {
    if (variant == "plain") return true;
    if (variant == "scalar") return is_scalar_ || terms_ == Terms::kChained;
    if (terms_ == Terms::kChained) return false;
    return variant == "prefetch" || (variant == "simd" && !is_scalar_) ||
           ((variant == "stream" || variant == "stream-prefetch") && kCanStream &&
            pattern_.count == 1);
  }

  Summer summer_for(const Tuning& tuning) const {
    const Shape& shape = pattern_.shape;
    if (tuning.variant == "plain" || terms_ == Terms::kChained)
      return {plain_sums(terms_, shape, reads_offsets(job_)), nullptr, false, 0, {}};
    Share share{};
    share.level = tuning.prefetches() ? tuning.prefetch_level : kNoPrefetch;
    share.distance = tuning.prefetch_distance;
    const Workset& w = worksets_.front();
    Lookahead ahead =
        by_list_ ? Lookahead{share.level, std::min(accesses_ahead(shape, share), kSpareEntries)}
                 : replay_lookahead(shape, {pattern_.length, w.source, w.target, 0}, share, false);
    ahead.in_order = in_order_ahead(shape);
    // A tile has about kLargestVec indices, or one row. Short bags are summed in fours.
    const Index fit = kLargestVec / ceil_div(pattern_.length, rows());
    const Index tile =
        std::clamp<Index>(fit < 4 ? fit : fit / 4 * 4, 1, std::max<Index>(tuning.vec, 1));
    return {nullptr,
            is_scalar_ ? scalar_sums(terms_, shape, tuning.vec == kLargestVec) : vector_sums(shape),
            tuning.streams(), shape.fields > 1 ? tile : rows(), ahead};
  }

  // Rows in a chunk, where threads split the list. With no `block` each thread has one chunk.
  Index chunk_of(const Tuning& tuning) const {
    const Index vec = std::max<Index>(tuning.vec, 1);
    const Index share = ceil_div(rows(), team_.size());
    const Index line = ceil_div(64, pattern_.shape.row_bytes());
    return tuning.block > 0    ? tuning.block * vec
           : share > 16 * line ? round_up(share, line)
                               : share;
  }

  void sum_repeats(const Summer& sum, const Workset& w, int thread, const Split& dealt) const {
    const Index chunk = dealt.chunk;
    const Index own_target = thread * dealt.pitch;
    const Index all = rows();
    for (Index first = thread * chunk; first < pattern_.count; first += team_.size() * chunk) {
      Cursor<true> source(w.source, first);
      Cursor<false> target(w.target, first);
      for (Index left = std::min(chunk, pattern_.count - first); left > 0; --left)
        sum(w.operands, w.rows, {pattern_.length, source.next(), own_target + target.next()}, 0,
            all);
    }
  }

  // As a row of its own, which is row `span.target` of the target.
  static void sum_piece(const Summer& sum, const Operands& o, const void* values, const Span& span,
                        const RowShare::Piece& piece) {
    const std::array wide = {piece.begin, piece.end};
    const std::array narrow = {static_cast<std::int32_t>(piece.begin),
                               static_cast<std::int32_t>(piece.end)};
    const void* const offsets =
        o.shape.index_bytes == 8 ? static_cast<const void*>(wide.data()) : narrow.data();
    Summer unstaged = sum;
    unstaged.is_staged = false;
    unstaged(o, {offsets, values}, span, 0, 1);
  }

  void sum_share(const Summer& sum, const Workset& w, const Span& span, int thread) {
    const RowShare& share = balanced_[thread];
    const Shape& shape = pattern_.shape;
    const auto head_of = [&](int owner, int field) {
      return heads_.data() + owner * head_bytes() + field * shape.row_bytes();
    };
    if (share.head.end > 0) {
      Operands own = w.operands;
      for (int field = 0; field < shape.fields; ++field) own.target[field] = head_of(thread, field);
      sum_piece(sum, own, w.rows.values, {span.length, span.source, 0}, share.head);
    }
    sum(w.operands, w.rows, span, share.begin, share.end);
    if (heads_.empty()) return;
    if (const RowShare::Piece& tail = share.tail; tail.end > tail.begin)
      sum_piece(sum, w.operands, w.rows.values, {span.length, span.source, span.target + tail.row},
                tail);
#pragma omp barrier
    for (int later = thread + 1;
         share.tail.end > share.tail.begin && later < team_.size() &&
         balanced_[later].head.end > 0 && balanced_[later].head.row == share.end;
         ++later) {
      for (int field = 0; field < shape.fields; ++field) {
        (shape.element_bytes == 8
             ? add_row<double>
             : add_row<float>)(static_cast<char*>(w.operands.target[field]) +
                                   (span.target + share.end) * shape.row_bytes(),
                               head_of(later, field), shape.width);
      }
    }
#pragma omp barrier
  }

  const Team& team_;
  const Job& job_;
  const Pattern& pattern_;
  Walks walks_;
  Terms terms_;
  bool by_list_;
  bool is_scalar_;
  std::vector<Workset> worksets_;
  std::vector<RowShare> balanced_;  // one for each thread, where rows may differ in length
  std::vector<char> heads_;         // the sum of each thread's head; empty if no row is cut
};

const OpenmpLoops kLoops("rows", make_passes<RowPasses>);

}  // namespace
}  // namespace spatter
