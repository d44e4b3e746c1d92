// Walks the tables of backends, kernels, variants and allocators, so that an addition to any of
// them is tested without being listed here.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kernels/backends.hpp"
#include "kernels/check.hpp"
#include "kernels/openmp/openmp_backend.hpp"
#include "patterns/traffic.hpp"
#include "tests/kernels/shapes.hpp"

namespace spatter::test {
namespace {

struct Subject {
  BackendKind backend;
  const Kernel* kernel;
};

std::vector<Subject> subjects(bool array_kernels) {
  std::vector<Subject> all;
  for (const BackendKind& backend : all_backends()) {
    for (const Kernel& kernel : all_kernels()) {
      if ((kernel.fields != nullptr) == array_kernels && (!array_kernels || backend.has_threads))
        all.push_back({backend, &kernel});
    }
  }
  return all;
}

std::string name_of(const testing::TestParamInfo<Subject>& info) {
  return fmt::format("{}_{}", info.param.backend.name, info.param.kernel->name);
}

void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.backend.name; }

class Conformance : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override {
    try {
      GetParam().backend.devices(host_);
      backend_ = GetParam().backend.open(resources_, 0);
    } catch (const Unavailable& cause) {
      GTEST_SKIP() << GetParam().backend.name << ": " << cause.what();
    }
  }
  void TearDown() override { use_simd_target(""); }

  // Allocators, pages and numbers of threads take turns, since they do not interact.
  Job job_for(const Pattern& pattern) {
    ++jobs_;
    return {.kernel = GetParam().kernel,
            .pattern = pattern,
            .several_writers = has_several_writers(pattern),
            .placement = {kAllocators[jobs_ % kAllocators.size()], backend_->device().banks},
            .worksets = jobs_ % 3 == 0 ? 2 : 1,
            .pages = Pages::kBase,
            .threads = jobs_ % 5 == 0   ? 1
                       : jobs_ % 7 == 0 ? 3
                                        : 0};
  }

  // A CPU splits only long lists among its threads; a simulated GPU is too slow for them.
  Index long_list() const { return backend_->device().is_host ? 4100 : 1100; }

  // Whether it ran: not every variant applies to every kernel.
  bool runs_right(const Job& job, Workload& workload, const Tuning& tuning) {
    try {
      workload.require(tuning);
    } catch (const Skip&) {
      return false;
    }
    const Index passes = job.worksets + (job.kernel->operation == Operation::kAdd ? 1 : 0);
    workload.poison();
    EXPECT_GT(workload.run(tuning, 0, passes), 0);
    try {
      check(job, workload, tuning, passes, host_.topology.cpus());
    } catch (const WrongResult& wrong) {
      ADD_FAILURE() << fmt::format(
          "{} vec:{} block:{} streams:{}, length {}, count {}, wrap {}: {}", tuning.variant,
          tuning.vec, tuning.block, tuning.streams, job.pattern.length, job.pattern.count,
          job.pattern.wrap, wrong.what());
    }
    return true;
  }

  // OpenCL compiles each vec when it is first used, so most kernels get three of them.
  static std::vector<int> vecs() {
    if (GetParam().backend.name == "OpenCL" && GetParam().kernel->name != "GS") return {1, 8, 32};
    return {kVecs.begin(), kVecs.end()};
  }

  void try_every_way(const Pattern& pattern, const std::vector<int>& vecs) {
    const Job job = job_for(pattern);
    backend_->require(job);
    const auto workload = backend_->prepare(job);
    const bool on_cpu = GetParam().backend.has_threads;
    int ran = 0;
    for (const std::string_view variant : GetParam().backend.variants) {
      for (const std::string& target :
           variant.starts_with("simd") ? simd_targets() : std::vector<std::string>{""}) {
        SCOPED_TRACE(target);
        use_simd_target(target);
        for (const int vec : vecs) {
          const Index block = vec == 1 ? 0 : vec == 8 ? 3 : 16;
          ran += runs_right(job, *workload, {std::string(variant), vec, block});
          if (on_cpu) ran += runs_right(job, *workload, {std::string(variant), vec, 0, 2});
        }
      }
    }
    EXPECT_GE(ran, 2 * std::ssize(vecs));
  }

  Host host_;
  Resources resources_{host_};
  std::unique_ptr<Backend> backend_;
  std::size_t jobs_ = 0;
};

TEST_P(Conformance, OneWriterForEachCell) {
  for (const Pattern& pattern : shapes_without_races(GetParam().kernel->sides, long_list()))
    try_every_way(pattern, vecs());
}

TEST_P(Conformance, SeveralWritersForACell) {
  for (const Pattern& pattern : shapes_with_races(GetParam().kernel->sides, long_list()))
    try_every_way(pattern, vecs());
}

// A GPU's worker moves `vec` repeats at a time, so it needs that many.
TEST_P(Conformance, ManyRepeatsForEachWorker) {
  const auto with_count = [](Index count) {
    return replayed(GetParam().kernel->sides, spaced(1100, 1), count, {1100});
  };
  const Index workers =
      backend_->prepare(job_for(with_count(512)))->split({"coalesced", 1, 0}).workers;
  for (const int vec : vecs()) try_every_way(with_count(workers * vec + 2), {vec});
}

INSTANTIATE_TEST_SUITE_P(All, Conformance, testing::ValuesIn(subjects(false)), name_of);

class ArrayConformance : public Conformance {};

TEST_P(ArrayConformance, MatchesTheReference) {
  const bool on_grid = GetParam().kernel->fields->on_grid;
  for (const std::string& target : simd_targets()) {
    SCOPED_TRACE(target);
    use_simd_target(target);
    for (Index step = 0; step < (on_grid ? 8 : kMostFieldArrays - 1); ++step) {
      Job job = job_for({.length = on_grid ? kLeastGridEdge + step : 1 + step * step});
      job.arrays = on_grid ? 0 : 2 + step;
      EXPECT_TRUE(runs_right(job, *backend_->prepare(job), {"plain"}));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, ArrayConformance, testing::ValuesIn(subjects(true)), name_of);

}  // namespace
}  // namespace spatter::test
