#pragma once

#include <cstdint>
#include <vector>

namespace spatter::profiler {

/// An even sample of bounded size from a stream of addresses.
class AccessGraph {
 public:
  static constexpr std::size_t kMostPoints = 4096;

  struct Point {
    std::uint64_t order;
    std::uint64_t address;
  };

  void add(std::uint64_t address) {
    const std::uint64_t order = count_++;
    if (!is_kept(order)) return;
    points_.push_back({order, address});
    if (points_.size() <= kMostPoints) return;
    threshold_ /= 2;
    std::erase_if(points_, [&](const Point& point) { return !is_kept(point.order); });
  }

  const std::vector<Point>& points() const { return points_; }

 private:
  // Every k-th point would fall in step with a loop and show one buffer of two. Multiples of the
  // golden ratio spread as evenly, and have no period.
  bool is_kept(std::uint64_t order) const { return order * 0x9e3779b97f4a7c15 <= threshold_; }

  std::uint64_t count_ = 0;
  std::uint64_t threshold_ = ~std::uint64_t{0};
  std::vector<Point> points_;
};

}  // namespace spatter::profiler
