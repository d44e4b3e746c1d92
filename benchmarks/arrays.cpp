// The abc paper's loops over many arrays, whose starts may collide in a cache's sets:
//
//   VectorAdd   a[i] += b1[i] + b2[i] + ... , over `arrays` arrays in all
//   CFlux, VFlux, Muscl, CFaceV   fluxes and stencils on a cube of n points a side (docs/abc.md)
#include "benchmarks/passes.hpp"

namespace spatter {
namespace {

Pattern dense(const Case& c) {
  return {.length = c.number("elements"),
          .shape = {.fields = static_cast<int>(c.number("arrays"))}};
}

constexpr Index kN = 32768;

const Benchmark kDense{.function = BM_Passes,
                       .pattern = "dense",
                       .kernels = {"VectorAdd"},
                       .axes = {{"elements", kN}, {"arrays", 2}},
                       .pattern_of = dense};

// The arrays start d banks apart.
const Benchmark kOffsetScan{.function = BM_Passes,
                            .pattern = "dense",
                            .kernels = {"VectorAdd"},
                            .axes = {{"elements", kN}, {"arrays", 16}, {"offset", 0}},
                            .pattern_of = dense,
                            .allocator = "offset"};

const Benchmark kGrid{.function = BM_Passes,
                      .pattern = "grid",
                      .kernels = {"CFlux", "VFlux", "Muscl", "CFaceV"},
                      .axes = {{"grid", 64}},
                      .pattern_of = [](const Case& c) { return Pattern{c.number("grid")}; }};

void quick(Sweep& sweep) {
  sweep.add(kDense, {"VectorAdd"}).ArgsProduct({{kN}, {2, 16}});
  sweep.add(kGrid, {"Muscl"}).ArgsProduct({{32}});
}

void standard(Sweep& sweep) {
  sweep.add(kDense, {"VectorAdd"})
      .ArgsProduct({{1024, kN, 1 << 20}, benchmark::CreateRange(2, 32, 2)})
      .ArgsProduct({{kN - 1, kN + 1}, {16}})
      .ArgsProduct({{kN}, {9, 17}})
      .ArgsProduct({{1 << 23}, {2}});
  sweep.add(kOffsetScan, {"VectorAdd"})
      .ArgsProduct({{kN}, {16}, benchmark::CreateDenseRange(0, 64, 1)});
  sweep.add(kGrid, kGrid.kernels).ArgsProduct({{16, 32, 33, 96}});
}

const bool kRegistered = register_benchmarks({&kDense, &kOffsetScan, &kGrid}) &&
                         register_sweeps({{"quick", quick}, {"standard", standard}});

}  // namespace
}  // namespace spatter
