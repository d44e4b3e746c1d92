#include "kernels/cuda/moves/list_passes.hpp"

#include <fmt/format.h>

#include <bit>

#include "text/number.hpp"

namespace spatter::cuda {

ListPasses::ListPasses(CardMemory& memory, const Job& job, const Arrays& arrays)
    : memory_(memory), job_(job), pattern_(job.pattern) {
  const Walks walks(pattern_);
  for (Index workset = 0; workset < job.worksets; ++workset) {
    worksets_.push_back({operands_of(job, arrays, workset), walks.walk(kSource, arrays, workset),
                         walks.walk(kTarget, arrays, workset)});
  }
}

void ListPasses::require(const Tuning& tuning) {
  constexpr Index kLargestBlock = 1024;
  const Grid grid = grid_of(tuning);
  if (grid.entry == nullptr)
    throw Skip(fmt::format("the variant '{}' does not apply to this case", tuning.variant));
  if (grid.block > kLargestBlock)
    throw Skip(fmt::format("a CUDA block has at most {} threads", kLargestBlock));
  cudaFuncAttributes limits{};
  ensure(cudaFuncGetAttributes(&limits, grid.entry), "cudaFuncGetAttributes");
  if (grid.block > limits.maxThreadsPerBlock) {
    throw Skip(fmt::format("with {} registers a thread, this kernel allows a block of at most {}",
                           limits.numRegs, limits.maxThreadsPerBlock));
  }
  if (ceil_div(grid.threads_each * split(tuning).workers, grid.block) > INT32_MAX)
    throw Skip("needs more blocks than a grid has; raise vec or block");
}

double ListPasses::run(const Tuning& tuning, Index workset, Index passes) {
  const Grid grid = grid_of(tuning);
  const Index workers = split(tuning).workers;
  memory_.persist(operands(workset).source[0]);
  return memory_.timeline().time(passes, [&](Index pass) {
    const Index next = (workset + pass) % job_.worksets;
    memory_.persist(operands(next).source[0]);
    start_pass(tuning, grid, next, arguments_of(grid, workers, worksets_[next]));
  });
}

Split ListPasses::split(const Tuning& tuning) const {
  Split dealt = interleaved_split(pattern_, memory_.card().resident_threads);
  if (!replays()) return dealt;
  const Grid grid = grid_of(tuning);
  int blocks = 0;
  ensure(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, grid.entry,
                                                       static_cast<int>(grid.block), 0),
         "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  const Index resident = memory_.card().multiprocessors * blocks * grid.block;
  dealt.workers = std::clamp<Index>(resident / grid.threads_each, 1, dealt.workers);
  return dealt;
}

RowArguments ListPasses::arguments_of(const Grid& grid, Index workers,
                                      const Workset& workset) const {
  const auto stepping = [&](const Walk& walk, bool indexed) {
    const Index phase_step = workers % walk.period;
    return Stepping{walk, phase_step, (indexed ? workers / walk.period : phase_step) * walk.shift};
  };
  const Dealing repeats{pattern_.count, workers, pattern_.slots(),
                        stepping(workset.source, pattern_.gather.has_value()),
                        stepping(workset.target, pattern_.scatter.has_value())};
  Operands o = workset.operands;
  const Index bytes = o.shape.row_bytes();
  for (int field = 0; !replays() && field < o.shape.fields; ++field) {
    o.source[field] = static_cast<const char*>(o.source[field]) + workset.source.first * bytes;
    o.target[field] = static_cast<char*>(o.target[field]) + workset.target.first * bytes;
  }
  return {o,
          pattern_.length,
          pattern_.target_length(),
          grid.threads_each / grid.lanes,
          1,
          1,
          static_cast<int>(grid.vec),
          std::countr_zero(static_cast<std::uint64_t>(grid.lanes)),
          static_cast<int>(grid.unit_bytes > 0 ? bytes / grid.unit_bytes : 1),
          repeats};
}

}  // namespace spatter::cuda
