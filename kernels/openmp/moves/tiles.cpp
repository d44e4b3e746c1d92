#include <cstdlib>
#include <numeric>
#include <vector>

#include "kernels/openmp/moves/loops.hpp"
#include "text/number.hpp"

// The body of every tuned loop: a tile of indices, then each field in turn. Only the moves of one
// tile in one field are compiled for each kernel and size of row.
namespace spatter {
namespace {

// A stage holds whole lines, and about this much. With more, reading and writing would overlap
// less.
constexpr Index kStageBytes = 1000;
// A replay of a list up to this long prefetches in later repeats, and not further down the list.
constexpr Index kShortList = 256;

/// Rows [begin, end) of a dense target, over which the prefetches keep their lead. With several
/// `parts`, as many such ranges lie end to end, and take turns.
struct Stretch {
  Span span;
  Index begin;
  Index end;
  Index tile;
  Index parts;
  /// Prefetches go to the field whose turn comes this many turns later. `ahead.entries` applies
  /// where that turn is in a later tile.
  Index turns;
  Lookahead ahead;
};

Index bytes_between(const void* from, const void* to) {
  return reinterpret_cast<std::intptr_t>(to) - reinterpret_cast<std::intptr_t>(from);
}

void move_tiles(const Loops& loops, const Operands& o, const Stretch& s) {
  const Index bytes = o.shape.row_bytes();
  const Index fields = o.shape.fields;
  const Index length = s.end - s.begin;
  Tile tile{{nullptr, nullptr, o.gather, o.scatter, o.inner}, 0, 0, bytes, s.ahead};
  if (loops.is_staged) add_stage(tile);
  if (loops.takes_parts && s.tile == length) tile.parts = s.parts;
  const Index reach = s.parts / tile.parts * length;
  for (Index j = s.begin; j < s.end; j += s.tile) {
    for (tile.begin = j; tile.begin < j + reach; tile.begin += length) {
      tile.end = tile.begin + std::min(s.tile, s.end - j);
      for (Index field = 0; field < fields; ++field) {
        char* const target = static_cast<char*>(o.target[field]) + s.span.target * bytes;
        tile.arrays.source = static_cast<const char*>(o.source[field]) + s.span.source * bytes;
        tile.arrays.target = target + (o.scatter == nullptr ? tile.begin * bytes : 0);
        if (s.turns < fields) {
          const bool wraps = field + s.turns >= fields;
          const Index later = field + s.turns - (wraps ? fields : 0);
          tile.ahead.entries = wraps ? s.ahead.entries : 0;
          tile.ahead.source = bytes_between(o.source[field], o.source[later]);
          tile.ahead.target = bytes_between(o.target[field], o.target[later]);
        }
        loops.move(tile);
      }
    }
  }
}

/// The way from a row to the one that the same thread moves `distance` rows later. That may lie in
/// a later chunk, so a prefetch leads by as much whatever the size of the chunks.
class Lead {
 public:
  Lead(Index distance, const Share& share)
      : near_(distance / share.chunk * share.step + distance % share.chunk),
        far_(near_ + share.step - share.chunk),
        turn_(share.chunk - distance % share.chunk) {}

  /// From row `j` of the chunk at `begin`. It lowers `until` to where the answer changes.
  Index from(Index begin, Index j, Index& until) const {
    if (j - begin >= turn_) return far_;
    until = std::min(until, begin + turn_);
    return near_;
  }

 private:
  Index near_;
  Index far_;
  Index turn_;
};

}  // namespace

void add_stage(Tile& tile) {
  struct alignas(64) Line {
    char bytes[64];
  };
  thread_local std::vector<Line> lines;
  const Index bytes = tile.row_bytes;
  tile.staged_rows =
      std::max<Index>(std::bit_floor<std::uint64_t>(kStageBytes / bytes), 64 / std::gcd(bytes, 64));
  lines.resize(std::max(std::ssize(lines), ceil_div(tile.staged_rows * bytes, 64)));
  tile.stage = reinterpret_cast<char*>(lines.data());
}

Index accesses_ahead(const Shape& shape, const Share& share) {
  return ceil_div(share.distance, ceil_div(shape.row_bytes(), 64));
}

void along_list(const Loops& loops, const Operands& o, const Span& span, const Share& share) {
  if (loops.along_list != nullptr) return loops.along_list(o, span, share);
  const Index fields = o.shape.fields;
  const Index tile = share.tile;
  Stretch stretch{span, 0, 0, tile, 1, fields, {share.level}};
  // Fields that start in the same cache set would evict each other's lines if all were prefetched
  // at once, so the distance counts accesses in the order in which they are made.
  Index ahead = accesses_ahead(o.shape, share);
  if (const Index turns = ahead / tile; fields > 1 && turns > 0) {
    stretch.turns = std::min(turns, fields);
    ahead = ceil_div(turns, fields) * tile;
  }
  const Lead sparse(ahead, share);
  const Lead in_order(in_order_ahead(o.shape), share);
  // What a guard holds must not be used as an index into another list.
  const Index spare = o.inner != nullptr ? 0 : kSpareEntries;

  for (Index begin = share.first; begin < share.end; begin += share.step) {
    const Index stop = std::min(share.end, begin + share.chunk);
    // Parts lie an odd number of half pages apart, so that they do not share cache sets.
    const Index part = share.parts > 1 ? (stop - begin) / share.parts / 512 * 512 - 256 : 0;
    for (Index j = begin; j < stop; j += (stretch.end - j) * stretch.parts) {
      Index until = stop;
      stretch.ahead.in_order = in_order.from(begin, j, until);
      stretch.ahead.entries = sparse.from(begin, j, until);
      until = std::min(stop, j + round_up(until - j, tile));
      const Index readable = span.length + spare - stretch.ahead.entries;
      if (until > readable) {
        const Index rows = (readable - j) / tile * tile;
        if (rows > 0) until = j + rows;
        if (rows <= 0) stretch.ahead.entries = std::min(ahead, spare);
      }
      const bool in_parts = j == begin && part > 0 && j + part * share.parts <= until;
      stretch.parts = in_parts ? share.parts : 1;
      stretch.begin = j;
      stretch.end = in_parts ? j + part : until;
      // One field has no turns to take, so it is one long tile.
      if (fields == 1)
        stretch.tile = in_parts && !loops.takes_parts ? kLargestVec : stretch.end - j;
      move_tiles(loops, o, stretch);
    }
  }
}

Lookahead replay_lookahead(const Shape& shape, const Replay& replay, const Share& share,
                           bool is_nested) {
  const Index accesses = accesses_ahead(shape, share);
  if (replay.length > kShortList && !is_nested)
    return {share.level, std::min(accesses, kSpareEntries)};
  const auto bytes_ahead = [&](const Walk& walk) -> Index {
    const Index shift = walk.shift * shape.row_bytes();
    if (shift == 0) return 0;
    return shift * std::max(ceil_div(ceil_div(accesses, replay.length), walk.period),
                            ceil_div(4096, std::abs(shift)));
  };
  return {share.level, 0, bytes_ahead(replay.source), bytes_ahead(replay.target)};
}

void along_repeats(const Loops& loops, const Operands& o, const Replay& replay,
                   const Share& share) {
  if (loops.along_repeats != nullptr && o.shape.fields == 1)
    return loops.along_repeats(o, replay, share);
  const Index rows = replay.length;
  const Share whole{0, rows, rows, rows, rows, 1, kNoPrefetch, 0};
  const Index tile = o.shape.fields > 1 ? share.tile : rows;
  const Lookahead ahead = replay_lookahead(o.shape, replay, share, o.inner != nullptr);
  Stretch stretch{{}, 0, rows, tile, 1, o.shape.fields, ahead};
  for (Index first = share.first; first < share.end; first += share.step) {
    Cursor<true> gathered(replay.source, first);
    Cursor<true> scattered(replay.target, first);
    Cursor<false> read(replay.source, first);
    Cursor<false> written(replay.target, first);
    for (Index left = std::min(share.chunk, share.end - first); left > 0; --left) {
      stretch.span = {replay.length, o.gather != nullptr ? gathered.next() : read.next(),
                      o.scatter != nullptr ? scattered.next() : replay.own_target + written.next()};
      if (loops.along_list != nullptr) {
        loops.along_list(o, stretch.span, whole);
      } else {
        move_tiles(loops, o, stretch);
      }
    }
  }
}

}  // namespace spatter
