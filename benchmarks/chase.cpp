// Pointer chasing, for the latency and the misses in flight of Little's law:
//
//   Chase   p = next[p], along one random cycle with a cell in each cache line of n elements.
//           Each CPU thread, or a whole GPU, follows `chains` chains at once.
#include "benchmarks/passes.hpp"

namespace spatter {
namespace {

Pattern cycle(const Case& c) {
  return {.length = c.number("elements"), .count = c.number("chains")};
}

constexpr Index kGiB = Index{1} << 27;  // in elements

// One array has nothing to be padded against.
const Benchmark kCycle{.function = BM_Passes,
                       .pattern = "cycle",
                       .kernels = {"Chase"},
                       .axes = {{"elements", kGiB}, {"chains", 1}},
                       .pattern_of = cycle,
                       .allocator = "default"};

using benchmark::CreateRange;

void machine(Sweep& sweep) {
  const std::vector<Index> footprints = CreateRange(512, kGiB, 2);
  sweep.add(kCycle, {"Chase"})
      .ArgsProduct({footprints, {1}})
      .ArgsProduct({{kGiB}, {2, 4, 8, 12, 16, 24, 32, 48, 64}})
      .OnGpus()
      .ArgsProduct({{kGiB}, CreateRange(128, 1 << 18, 2)});
  sweep.add(kCycle, {"Chase"}, {{"pages", "base"}}).OnCpus().ArgsProduct({footprints, {1}});
}

const bool kRegistered = register_benchmarks({&kCycle}) && register_sweeps({{"machine", machine}});

}  // namespace
}  // namespace spatter
