#pragma once

#include <benchmark/benchmark.h>

#include "harness/cases/sweeps.hpp"

namespace spatter {

/// One repetition of a case: times its passes, and sets the counters of docs/results.md.
void BM_Passes(benchmark::State& state, const Measure& measure);

}  // namespace spatter
