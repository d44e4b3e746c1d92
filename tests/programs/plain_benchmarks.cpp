// A file as an owner would add it to benchmarks/.
#include <benchmark/benchmark.h>

#include <numeric>
#include <vector>

namespace {

void BM_Mine(benchmark::State& state) {
  std::vector<int> values(state.range(0), 1);
  for ([[maybe_unused]] auto _ : state) {
    int sum = std::accumulate(values.begin(), values.end(), 0);
    benchmark::DoNotOptimize(sum);
  }
  state.SetComplexityN(state.range(0));
  state.counters["zero"] = 0;
  state.SetLabel("a \"label\"\x1b");
}
BENCHMARK(BM_Mine)->Arg(64)->Arg(512)->Complexity();

void BM_Bytes(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) state.SetIterationTime(1e-3);
  state.SetBytesProcessed(state.iterations() * 2'000'000);
}
BENCHMARK(BM_Bytes)->UseManualTime()->Iterations(1)->Repetitions(3)->Unit(benchmark::kMillisecond);

void BM_Fails(benchmark::State& state) { state.SkipWithError("no such luck"); }
BENCHMARK(BM_Fails);

}  // namespace
