#include <fmt/format.h>

#include "kernels/openmp/loops.hpp"
#include "kernels/openmp/team.hpp"
#include "kernels/openmp/workloads.hpp"
#include "kernels/sparse_workload.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

static_assert(kPrefetchAhead <= Layout::kGuard);

struct Variant {
  std::string_view name;
  const LoopTable& (*loops)();
};

// Those that stream stand together, since a change of store costs a trial some passes to settle.
constexpr auto kVariants = std::to_array<Variant>({
    {"scalar", scalar_loops},
    {"prefetch", prefetch_loops},
    {"simd", simd_loops},
    {"plain", plain_loops},
    {"stream", stream_loops},
    {"stream-prefetch", stream_prefetch_loops},
    {"simd-stream", simd_stream_loops},
});

// Threads split the list where there are too few repeats to keep them evenly busy.
bool splits_list(const Pattern& pattern, Index threads) {
  const Index least_each = pattern.count < threads ? 8 : 1024;
  return pattern.count == 1 ||
         (pattern.count < 16 * threads && pattern.length >= least_each * threads);
}

// Each thread's dense side has pages of its own, out of reach of the others' prefetchers.
Index dense_pitch(const Pattern& pattern) {
  return round_up(pattern.length * pattern.slots(), 512);
}

class OpenmpWorkload final : public SparseWorkload {
 public:
  OpenmpWorkload(const Job& job, Resources& resources, int threads)
      : SparseWorkload(job, openmp_layout(job, threads)),
        team_(resources.host.topology, threads),
        cache_bytes_(resources.host.topology.cache_bytes(team_.cpus())),
        memory_(resources.pool.take(layout().bytes(), job.pages)),
        by_list_(splits_list(job.pattern, threads)) {
    load();
    for (Index workset = 0; workset < job.worksets; ++workset) {
      worksets_.push_back({operands_in(memory_->data(), workset),
                           {job.pattern.length, walk_in(memory_->data(), workset, kSource),
                            walk_in(memory_->data(), workset, kTarget)}});
    }
  }

  Choices choices() const override {
    const Pattern& pattern = job().pattern;
    Choices choices{{}, {8, 4, 16}, {0, 4096}};
    for (const Variant& variant : kVariants) {
      if (has(loops(variant.name, 1))) choices.variants.emplace_back(variant.name);
    }
    if (by_list_) choices.streams = {1, 2};
    if (!by_list_)
      choices.vecs = pattern.length >= 16  ? std::vector{16, 8, 4}
                     : pattern.length >= 8 ? std::vector{8, 4}
                                           : std::vector{4, 2, 1};
    return choices;
  }

  void require(const Tuning& tuning) override {
    if (tuning.streams > 1 && tuning.variant == "plain")
      throw Skip("the plain loop has one stream");
    if (!has(loops(tuning.variant, tuning.vec))) {
      throw Skip(fmt::format(
          "the variant '{}' does not apply to this {}", tuning.variant,
          loops(tuning.variant, tuning.vec).along_list != nullptr ? "replayed pattern" : "kernel"));
    }
  }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    const Loops loop = loops(tuning.variant, tuning.vec);
    const Pattern& pattern = job().pattern;
    const Index chunk = chunk_of(tuning);
    const Index pitch = by_list_ || pattern.scatter ? 0 : dense_pitch(pattern);
    return team_.run([&](int thread) {
      const Share share{thread * chunk, chunk, team_.size() * chunk,
                        by_list_ ? pattern.length : pattern.count, tuning.streams};
      if (share.first >= share.end) return;
      for (Index pass = 0, next = workset; pass < passes;
           ++pass, next = next + 1 == job().worksets ? 0 : next + 1) {
        Operands operands = worksets_[next].operands;
        operands.target += thread * pitch;
        if (by_list_) {
          each_repeat(loop, operands, share);
        } else {
          loop.along_repeats(operands, worksets_[next].replay, share);
        }
      }
    });
  }

  Split split(const Tuning& tuning) const override {
    if (by_list_) return {};
    return {
        .workers = team_.size(), .chunk = chunk_of(tuning), .pitch = dense_pitch(job().pattern)};
  }

  TargetImage target(Index workset, std::size_t array) override {
    return TargetImage::in_place(locate<double>(workset, array), layout().elements(array));
  }
  std::optional<double> huge_fraction() const override { return memory_->huge_fraction(); }
  Index cache_bytes() const override { return cache_bytes_; }

 private:
  struct Workset {
    Operands operands;
    Replay replay;
  };

  template <class T>
  T* locate(Index workset, std::size_t array) const {
    return layout().locate<T>(memory_->data(), workset, array);
  }

  Loops loops(std::string_view name, int vec) const {
    const auto* variant = std::ranges::find(kVariants, name, &Variant::name);
    return variant == kVariants.end() ? Loops() : variant->loops()[form_of(job())][vec_number(vec)];
  }
  bool has(const Loops& found) const {
    return job().pattern.count == 1 ? found.along_list != nullptr : found.along_repeats != nullptr;
  }

  // Elements of the list, or repeats, in a chunk. With no `block` each thread has one chunk.
  Index chunk_of(const Tuning& tuning) const {
    const Pattern& pattern = job().pattern;
    const Index vec = std::max(tuning.vec, 1);
    if (by_list_) {
      return tuning.block > 0
                 ? tuning.block * vec
                 : round_up(ceil_div(pattern.length, team_.size()), std::max<Index>(vec, 8));
    }
    return tuning.block > 0 ? ceil_div(tuning.block, ceil_div(pattern.length, vec))
                            : ceil_div(pattern.count, team_.size());
  }

  void each_repeat(const Loops& loop, const Operands& operands, const Share& share) const {
    for (Index repeat = 0; repeat < job().pattern.count; ++repeat) {
      Operands shifted = operands;
      shifted.source += start_of(kSource, repeat);
      shifted.target += start_of(kTarget, repeat);
      loop.along_list(shifted, share);
    }
  }

  // The threads that will use the pages touch them first.
  void fill(Index workset, Array array, const Fill& values) override {
    auto* cells = locate<double>(workset, array);
    team_.split(values.begin, values.end, [&](Index begin, Index end) {
      const auto value = [values](Index i) {
        return values.first +
               values.step * static_cast<double>(values.period > 0 ? i % values.period : i);
      };
      Index i = begin;
      if (reinterpret_cast<std::uintptr_t>(cells + i) % sizeof(Pair) != 0) {
        cells[i] = value(i);
        ++i;
      }
      if (values.period == 0) {
        // Whole numbers below 2^53, so the sums are exact.
        const double step = 2 * values.step;
        for (Pair pair = {value(i), value(i + 1)}; i + 2 <= end; i += 2, pair += step)
          stream(cells + i, pair);
      }
      for (; i < end; ++i) stream(cells + i, value(i));
    });
  }

  void upload(Index workset, Array array, std::span<const Index> values) override {
    auto* list = locate<Index>(workset, array);
    team_.split(0, std::ssize(values), [&](Index begin, Index end) {
      std::copy(values.begin() + begin, values.begin() + end, list + begin);
    });
  }

  Team team_;
  Index cache_bytes_;
  std::shared_ptr<Mapping> memory_;
  bool by_list_;
  std::vector<Workset> worksets_;
};

}  // namespace

std::vector<std::string_view> openmp_variants() {
  std::vector<std::string_view> names;
  names.reserve(kVariants.size());
  for (const Variant& variant : kVariants) names.push_back(variant.name);
  return names;
}

Layout openmp_layout(const Job& job, int threads) {
  if (splits_list(job.pattern, threads)) return layout_of(job, {});
  return layout_of(job, {.workers = threads, .pitch = dense_pitch(job.pattern)});
}

std::unique_ptr<Workload> prepare_sparse(const Job& job, Resources& resources, int threads) {
  return std::make_unique<OpenmpWorkload>(job, resources, threads);
}

}  // namespace spatter
