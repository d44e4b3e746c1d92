#include "harness/explain/request_counts.hpp"

#include "harness/explain/subject.hpp"
#include "patterns/reorder/reuse.hpp"

namespace spatter::explain {
namespace {

constexpr Index kLanes = 32;
constexpr Index kSectorBytes = 32;
constexpr Index kWidestPiece = 16;

struct Totals {
  Index requests = 0;
  Index sectors = 0;
  Index atomic_rounds = 0;
};

// Adds one warp's requests, for `rows` that are in order.
void add_warp(std::span<const Index> rows, const Shape& shape, bool is_atomic, Totals& totals) {
  const Index bytes = shape.row_bytes();
  const Index piece = std::min(bytes & -bytes, kWidestPiece);
  const Index pieces = bytes / piece;
  // Rows of a sector or more share none in a request, so their first piece stands for all.
  const Index alike = bytes >= kSectorBytes ? pieces : 1;
  for (Index offset = 0; offset < pieces / alike * piece; offset += piece) {
    const auto sector = [&](std::size_t lane) {
      return (rows[lane] * bytes + offset) / kSectorBytes;
    };
    for (std::size_t lane = 0; lane < rows.size(); ++lane) {
      if (lane == 0 || sector(lane) != sector(lane - 1)) totals.sectors += alike * shape.fields;
    }
  }
  totals.requests += pieces * shape.fields;
  if (!is_atomic) return;
  std::size_t most = 1;
  for (std::size_t lane = 1; lane < rows.size(); ++lane) most += rows[lane] == rows[lane - most];
  totals.atomic_rounds += static_cast<Index>(most) * pieces * shape.fields;
}

// A long replay is judged by its start.
Index accesses_counted(const Pattern& pattern) {
  return std::min(pattern.length * pattern.count, std::max(pattern.length, kMostReplayedAccesses));
}

Totals totals_of(const Pattern& pattern, const Shape& shape, bool scatters_atomically) {
  Totals totals;
  const auto add_side = [&](const Side& side, bool is_atomic) {
    std::vector<Index> rows = rows_reached(side, pattern.count, accesses_counted(pattern));
    for (Index first = 0; first < std::ssize(rows); first += kLanes) {
      const auto warp = std::span(rows).subspan(first, std::min(kLanes, std::ssize(rows) - first));
      std::ranges::sort(warp);
      add_warp(warp, shape, is_atomic, totals);
    }
  };
  if (pattern.gather) add_side(*pattern.gather, false);
  if (pattern.scatter) add_side(*pattern.scatter, scatters_atomically);
  return totals;
}

}  // namespace

CountedCase count_requests(const Case& c) {
  const Accesses accesses(c, c.pattern());
  const Pattern& pattern = accesses.pattern;
  const Shape& shape = pattern.shape;
  const bool is_atomic =
      c.kernel->effect == Effect::kExchanges || c.kernel->effect == Effect::kAdds;
  const Totals given = totals_of(pattern, shape, is_atomic);
  const auto requests = static_cast<double>(given.requests);
  // With two sides, only half of the requests are atomic.
  const double atomic_requests = pattern.gather && pattern.scatter ? requests / 2 : requests;

  CountedCase counted{{},
                      requests * static_cast<double>(pattern.length * pattern.count) /
                          static_cast<double>(accesses_counted(pattern))};
  const auto add = [&](std::string_view change, const Totals& totals) {
    counted.counts.push_back({change, static_cast<double>(totals.sectors) / requests,
                              static_cast<double>(totals.atomic_rounds) / atomic_requests});
  };
  const auto add_shape = [&](std::string_view change, int element_bytes, Index width,
                             Index fields) {
    const Shape other{element_bytes, shape.index_bytes, width, static_cast<int>(fields)};
    add(change, totals_of(pattern, other, is_atomic));
  };
  add("", given);
  add("sort", totals_of(sorted(pattern, accesses.rows).pattern, shape, is_atomic));
  if (can_renumber(pattern))
    add("renumber", totals_of(accesses.renumbered().pattern, shape, is_atomic));
  if (shape.fields > 1) add_shape("aos", shape.element_bytes, shape.width * shape.fields, 1);
  if (shape.fields == 1 && shape.width > 1 && shape.width <= kMostFields)
    add_shape("soa", shape.element_bytes, 1, shape.width);
  if (shape.element_bytes == 8) add_shape("f32", 4, shape.width, shape.fields);
  return counted;
}

}  // namespace spatter::explain
