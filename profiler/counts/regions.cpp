#include "profiler/counts/regions.hpp"

namespace spatter::profiler {
namespace {

// Keeps the run with the largest positive worth; of equals the shortest, then the first offered.
class BestRun {
 public:
  void offer(Regions run, std::int64_t worth) {
    if (worth > worth_ || (worth == worth_ && bytes_of(run).size() < bytes_of(run_).size())) {
      run_ = run;
      worth_ = worth;
    }
  }
  Regions run() const { return run_; }

 private:
  Regions run_;
  std::int64_t worth_ = 0;
};

}  // namespace

Regions frequent_range(Regions regions, std::uint64_t frequent) {
  BestRun best;
  std::size_t first = 0;
  std::int64_t sum = 0;
  for (std::size_t last = 0; last < regions.size(); ++last) {
    if (sum <= 0) {
      first = last;
      sum = 0;
    }
    sum += regions[last].visits >= frequent ? 1 : -1;
    best.offer(regions.subspan(first, last + 1 - first), sum);
  }
  return best.run();
}

Regions best_part(Regions range, std::int64_t bytes) {
  if (bytes_of(range).size() <= bytes) return range;
  BestRun best;
  std::size_t first = 0;
  std::int64_t sum = 0;
  for (std::size_t end = 1; end <= range.size(); ++end) {
    sum += static_cast<std::int64_t>(range[end - 1].visits) - 1;
    while (first < end && (range[first].visits == 1 ||
                           bytes_of(range.subspan(first, end - first)).size() > bytes)) {
      sum -= static_cast<std::int64_t>(range[first++].visits) - 1;
    }
    best.offer(range.subspan(first, end - first), sum);
  }
  return best.run();
}

std::uint64_t reloads(Regions regions) {
  std::uint64_t sum = 0;
  for (const Region& region : regions) sum += region.visits - 1;
  return sum;
}

ByteRange bytes_of(Regions regions) {
  if (regions.empty()) return {};
  return {regions.front().number * kRegionBytes, (regions.back().number + 1) * kRegionBytes};
}

std::optional<double> Score::frequency_score() const {
  if (total_regions == 0) return std::nullopt;
  return static_cast<double>(faar_regions) / static_cast<double>(total_regions);
}

std::optional<std::string_view> Score::class_name() const {
  if (total_regions == 0) return std::nullopt;
  if (100 * faar_regions < 33 * total_regions) return "streaming";
  if (100 * faar_regions > 66 * total_regions) return "persistent";
  return "normal";
}

}  // namespace spatter::profiler
