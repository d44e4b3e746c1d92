#include "harness/cases/benchmark.hpp"

namespace spatter {
namespace {

std::vector<const Benchmark*>& registered() {
  static std::vector<const Benchmark*> benchmarks;
  return benchmarks;
}

}  // namespace

bool Benchmark::has(std::string_view key) const {
  return std::ranges::count(axes, key, &Axis::key) + std::ranges::count(options, key) > 0;
}

const std::vector<const Benchmark*>& all_benchmarks() { return registered(); }

bool register_benchmarks(const std::vector<const Benchmark*>& benchmarks) {
  registered().insert(registered().end(), benchmarks.begin(), benchmarks.end());
  return true;
}

}  // namespace spatter
