#include "kernels/cuda/cuda_workload.hpp"

#include <fmt/format.h>

#include "kernels/accelerator.hpp"
#include "kernels/cuda/device_code.hpp"
#include "kernels/cuda/l2_window.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/sparse_workload.hpp"
#include "patterns/number.hpp"

namespace spatter::cuda {
namespace {

constexpr Index kDefaultBlock = 256;
constexpr Index kLargestBlock = 1024;
constexpr Index kHoldCycles = 60'000;  // about 35 us: long enough to queue an event and a launch

constexpr std::array<std::pair<std::string_view, Variant>, 4> kVariants = {{
    {"coalesced", Variant::kCoalesced},
    {"readonly", Variant::kReadOnly},
    {"streaming", Variant::kStreaming},
    {"plain", Variant::kPlain},
}};

Split split_on(const Card& card, const Pattern& pattern) {
  return interleaved_split(pattern, card.resident_threads);
}

class CudaWorkload final : public SparseWorkload, TargetFetcher {
 public:
  CudaWorkload(const Card& card, const Job& job)
      : SparseWorkload(job, layout_on(card, job)),
        card_(card),
        split_(split_on(card, job.pattern)) {
    if (job.persist)
      window_.emplace(*job.persist, 8 * layout().elements(kSource), card.number, stream_.get());
    load();
  }

  Choices choices() const override {
    Choices choices{
        {"coalesced", "readonly", "streaming"}, {4, 1, 2, 8, 16}, {kDefaultBlock, 128, 512, 1024}};
    if (!replays()) choices.variants.emplace_back("plain");
    return choices;
  }

  void require(const Tuning& tuning) override {
    const Index block = block_of(tuning);
    if (block > kLargestBlock)
      throw Skip(fmt::format("a CUDA block has at most {} threads", kLargestBlock));
    cudaFuncAttributes limits{};
    ensure(cudaFuncGetAttributes(&limits, kernel(tuning)), "cudaFuncGetAttributes");
    if (block > limits.maxThreadsPerBlock) {
      throw Skip(fmt::format("with {} registers a thread, this kernel allows a block of at most {}",
                             limits.numRegs, limits.maxThreadsPerBlock));
    }
    if (blocks_of(tuning) > INT32_MAX)
      throw Skip("needs more blocks than a grid has; raise vec or block");
  }

  // The stream is held while the start event and the first launch are queued, so the events
  // enclose the kernels and not the host's latency.
  double run(const Tuning& tuning, Index workset, Index passes) override {
    const void* const entry = kernel(tuning);
    if (window_) window_->move_to(operands_in(memory_.get(), workset).source);
    launch(hold_kernel(), 1, 1, stream_.get(), kHoldCycles);
    ensure(cudaEventRecord(start_.get(), stream_.get()), "cudaEventRecord");
    for (Index pass = 0; pass < passes; ++pass)
      start_pass(entry, tuning, (workset + pass) % job().worksets);
    ensure(cudaEventRecord(stop_.get(), stream_.get()), "cudaEventRecord");
    ensure(cudaEventSynchronize(stop_.get()), "the kernel");
    float milliseconds = 0;
    ensure(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
    return milliseconds * 1e-3;
  }

  Split split(const Tuning& /*tuning*/) const override { return split_; }

  TargetImage target(Index workset, std::size_t array) override {
    fetched_ = layout().locate<double>(memory_.get(), workset, array) - Layout::kGuard;
    return fetch(job(), layout().elements(array));
  }

  std::optional<double> huge_fraction() const override { return {}; }
  Index cache_bytes() const override { return card_.cache_bytes; }

 private:
  bool replays() const { return job().pattern.count > 1; }

  const void* kernel(const Tuning& tuning) const {
    const auto* variant =
        std::ranges::find(kVariants, tuning.variant, &std::pair<std::string_view, Variant>::first);
    if (variant == kVariants.end())
      throw Skip(fmt::format("CUDA has no variant '{}'", tuning.variant));
    return (replays() ? replay_kernel : list_kernel)(variant->second, form_of(job()),
                                                     vec_number(tuning.vec));
  }

  static Index block_of(const Tuning& tuning) {
    return tuning.block > 0 ? tuning.block : kDefaultBlock;
  }

  Index blocks_of(const Tuning& tuning) const {
    const Index length = job().pattern.length;
    return ceil_div(replays() ? length * split_.workers : ceil_div(length, std::max(tuning.vec, 1)),
                    block_of(tuning));
  }

  Stepping stepping(const Walk& walk, bool indexed) const {
    const Index phase_step = split_.workers % walk.period;
    return {walk, phase_step, (indexed ? split_.workers / walk.period : phase_step) * walk.shift};
  }

  void start_pass(const void* entry, const Tuning& tuning, Index workset) {
    const Pattern& pattern = job().pattern;
    const Operands operands = operands_in(memory_.get(), workset);
    const Walk source = walk_in(memory_.get(), workset, kSource);
    const Walk target = walk_in(memory_.get(), workset, kTarget);
    if (window_) window_->move_to(operands.source);
    if (replays()) {
      return launch(entry, blocks_of(tuning), block_of(tuning), stream_.get(),
                    ReplayArguments{operands, pattern.length, pattern.count, split_.workers,
                                    pattern.slots(), stepping(source, pattern.gather.has_value()),
                                    stepping(target, pattern.scatter.has_value())});
    }
    ListArguments arguments{operands, pattern.length};
    arguments.operands.source += source.first;
    arguments.operands.target += target.first;
    launch(entry, blocks_of(tuning), block_of(tuning), stream_.get(), arguments);
  }

  // For the kernels that stride over their work by the size of the grid.
  template <class... Arguments>
  void launch_over(const void* entry, Index items, Arguments... arguments) {
    launch(entry, ceil_div(std::min(items, 4 * card_.resident_threads), kDefaultBlock),
           kDefaultBlock, stream_.get(), arguments...);
  }

  void fill(Index workset, Array array, const Fill& values) override {
    launch_over(fill_kernel(), values.end - values.begin,
                layout().locate<double>(memory_.get(), workset, array), values.begin, values.end,
                values.first, values.step, values.period);
  }

  void upload(Index workset, Array array, std::span<const Index> values) override {
    copy(layout().locate<Index>(memory_.get(), workset, array), values.data(), values.size_bytes(),
         cudaMemcpyHostToDevice, stream_.get());
  }

  void download(std::span<double> cells) override {
    copy(cells.data(), fetched_, cells.size_bytes(), cudaMemcpyDeviceToHost, stream_.get());
  }

  void mark(Index cells, std::span<std::uint64_t> words) override {
    marks_.reset();
    marks_ = allocate(static_cast<Index>(words.size_bytes()));
    launch_over(mark_kernel(), cells, fetched_, cells, marks_.get());
    copy(words.data(), marks_.get(), words.size_bytes(), cudaMemcpyDeviceToHost, stream_.get());
  }

  void pack(Index words, std::span<const Index> group_starts, std::span<double> values) override {
    const Memory starts = allocate(static_cast<Index>(group_starts.size_bytes()));
    const Memory packed = allocate(static_cast<Index>(values.size_bytes()));
    copy(starts.get(), group_starts.data(), group_starts.size_bytes(), cudaMemcpyHostToDevice,
         stream_.get());
    launch_over(pack_kernel(), std::ssize(group_starts), fetched_, marks_.get(), words,
                starts.get(), TargetImage::kWordsPerGroup, packed.get());
    copy(values.data(), packed.get(), values.size_bytes(), cudaMemcpyDeviceToHost, stream_.get());
  }

  Card card_;
  Split split_;
  Memory memory_ = allocate(layout().bytes());
  Memory marks_{nullptr, cudaFree};
  Stream stream_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::optional<L2Window> window_;
  const double* fetched_ = nullptr;
};

}  // namespace

std::vector<std::string_view> variant_names() {
  std::vector<std::string_view> names;
  names.reserve(kVariants.size());
  for (const auto& [name, variant] : kVariants) names.push_back(name);
  return names;
}

Layout layout_on(const Card& card, const Job& job) {
  return layout_of(job, split_on(card, job.pattern));
}

std::unique_ptr<Workload> prepare_on(const Card& card, const Job& job) {
  return std::make_unique<CudaWorkload>(card, job);
}

}  // namespace spatter::cuda
