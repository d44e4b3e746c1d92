#include "tracer/loops/offsets.hpp"

#include <algorithm>
#include <cmath>

namespace spatter::tracer {
namespace {

using Offsets = std::vector<std::int64_t>;

// The longest row of floats whose sum the replay can check.
constexpr double kLongestRow = 1 << 22;

// A row ends where the marker moves on. Without marks, rows have the mean length.
Offsets starts_of(const Entry& entry, const Indices& indices) {
  const double mean = entry.row_length > 0 ? std::round(entry.row_length) : kLongestRow;
  const std::vector<std::uint32_t>& marks = indices.marks;
  Offsets starts = {0};
  for (std::size_t i = 1; i < marks.size(); ++i) {
    const auto length = static_cast<double>(static_cast<std::int64_t>(i) - starts.back());
    if (marks[i] != marks[i - 1] || indices.threads[i] != indices.threads[i - 1] ||
        length >= (marks[i] == kUnmarked ? std::min(mean, kLongestRow) : kLongestRow)) {
      starts.push_back(static_cast<std::int64_t>(i));
    }
  }
  return starts;
}

// An empty row has no index, but the program stores its sum too, between those of its neighbours.
Offsets with_empty_rows(const Offsets& starts, const Facts& marker, const Indices& indices) {
  const auto mark_of = [&](std::size_t row) { return indices.marks[starts[row]]; };
  std::uint32_t step = kUnmarked;
  for (std::size_t row = 1; row < starts.size(); ++row) {
    if (mark_of(row) != mark_of(row - 1)) step = std::min(step, mark_of(row) - mark_of(row - 1));
  }
  const double stores =
      static_cast<double>(marker.site->count + marker.site->skipped) / indices.sweeps;
  const auto fits = [&](Word rows) { return static_cast<double>(rows) <= stores * 1.01; };
  const Span& span = marker.survey.steps.span();
  const Word cells = (span.high - span.low) / step + 1;
  const bool has_ends = indices.rows.is_whole && std::round(stores) == static_cast<double>(cells);
  std::uint32_t next = has_ends ? static_cast<std::uint32_t>(span.low) : mark_of(0);
  Offsets all;
  for (std::size_t row = 0; row < starts.size(); ++row) {
    const Word empty = (mark_of(row) - next) / step;
    if (!fits(all.size() + empty + 1)) return starts;
    all.insert(all.end(), empty + 1, starts[row]);
    next = mark_of(row) + step;
  }
  const Word after = (static_cast<std::uint32_t>(span.high) + step - next) / step;
  if (has_ends && fits(all.size() + after))
    all.insert(all.end(), after, static_cast<std::int64_t>(indices.values.size()));
  return all;
}

}  // namespace

Offsets offsets_of(const Entry& entry, const Indices& indices) {
  Offsets offsets = starts_of(entry, indices);
  if (entry.row_marker != nullptr && entry.row_marker->site->kind != Kind::kRead)
    offsets = with_empty_rows(offsets, *entry.row_marker, indices);
  offsets.push_back(static_cast<std::int64_t>(indices.values.size()));
  return offsets;
}

}  // namespace spatter::tracer
