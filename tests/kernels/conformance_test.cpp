// Walks the tables of backends, kernels, variants and allocators, so that an addition to any of
// them is tested without being listed here.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "kernels/arrays/arrays.hpp"
#include "kernels/backends.hpp"
#include "kernels/moves/operands.hpp"
#include "kernels/openmp/openmp_backend.hpp"
#include "kernels/workload.hpp"
#include "tests/kernels/shapes.hpp"

namespace spatter::test {
namespace {

struct Subject {
  BackendKind backend;
  const Kernel* kernel;
};

// `choose` says which kernels.
template <class Choose>
auto subjects(const Choose& choose, bool needs_threads = false) {
  std::vector<Subject> all;
  for (const BackendKind& backend : all_backends()) {
    if (needs_threads && !backend.can.set_threads) continue;
    for (const Kernel* kernel : all_kernels()) {
      if (backend.runs(kernel->family()) && choose(*kernel)) all.push_back({backend, kernel});
    }
  }
  return testing::ValuesIn(all);
}

bool goes_through_lists(const Kernel& kernel) {
  return kernel.family().name() == "moves" || kernel.family().name() == "rows";
}

std::string name_of(const testing::TestParamInfo<Subject>& info) {
  return fmt::format("{}_{}", info.param.backend.name, info.param.kernel->name);
}

void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.backend.name; }

class OnBackend : public testing::TestWithParam<Subject> {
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

  static Sides sides() { return GetParam().kernel->sides; }

  // Worksets and numbers of threads take turns, since they do not interact.
  std::unique_ptr<Workload> workload_for(const Pattern& pattern) {
    ++jobs_;
    Job job{.kernel = GetParam().kernel,
            .pattern = pattern,
            .placements = {},
            .worksets = jobs_ % 3 == 0 ? 2 : 1,
            .pages = Pages::kBase};
    if (GetParam().backend.can.set_threads)
      job.threads = jobs_ % 5 == 0 ? 1 : jobs_ % 7 == 0 ? 3 : 0;
    for (const Allocator& allocator : all_allocators())
      job.placements.push_back({&allocator, backend_->device().banks, 3});
    job.kernel->family().survey(job);
    layout_on(*backend_, job);
    return std::make_unique<Workload>(*backend_, job);
  }

  // Whether it ran: not every variant applies to every kernel. The placements take turns.
  bool runs_right(Workload& workload, const Tuning& tuning) {
    const Job& job = workload.job();
    const std::size_t placement = ++runs_ % job.placements.size();
    try {
      workload.passes(placement).require(tuning);
    } catch (const Skip&) {
      return false;
    }
    const Index passes = job.worksets + (job.kernel->effect == Effect::kAdds ? 1 : 0);
    workload.poison(placement);
    EXPECT_GT(workload.passes(placement).run(tuning, 0, passes), 0);
    try {
      workload.check(placement, tuning, passes, host_.topology.cpus());
    } catch (const WrongResult& wrong) {
      const auto& [element_bytes, index_bytes, width, fields, bag] = job.pattern.shape;
      ADD_FAILURE() << fmt::format(
          "{} vec:{} block:{} parts:{}, length {}, count {}, wrap {}, f{} i{} width:{} fields:{} "
          "bag:{}: {}",
          tuning.variant, tuning.vec, tuning.block, tuning.parts, job.pattern.length,
          job.pattern.count, job.pattern.wrap, 8 * element_bytes, 8 * index_bytes, width, fields,
          bag, wrong.what());
    }
    return true;
  }

  // Returns the variants that ran with every vec.
  std::set<std::string_view> try_every_way(const Pattern& pattern, const std::vector<Index>& vecs) {
    const auto workload = workload_for(pattern);
    std::set<std::string_view> ran;
    for (const std::string_view variant : GetParam().backend.variants) {
      const bool has_targets =
          variant.starts_with("simd") || (GetParam().backend.can.set_threads &&
                                          variant != "plain" && !pattern.shape.is_one_element());
      bool always = true;
      for (const std::string& target :
           has_targets ? simd_targets() : std::vector<std::string>{""}) {
        SCOPED_TRACE(target);
        use_simd_target(target);
        for (const Index vec : vecs) {
          const Index block = vec == 1 ? 0 : vec == 8 ? 3 : 16;
          // The narrow types have no vector of one lane.
          const bool is_narrow = pattern.shape.element_bytes + pattern.shape.index_bytes < 16;
          always &= runs_right(*workload, {variant, vec, block}) || (is_narrow && vec == 1);
          if (GetParam().backend.can.set_threads)
            runs_right(*workload, {variant, vec, 0, 2, 2, 256});
        }
      }
      if (always) ran.insert(variant);
    }
    EXPECT_FALSE(ran.empty());
    // Nothing that a trial offers may have been skipped. OpenCL offers one list for all kernels.
    const bool offers_exactly = GetParam().backend.name != "OpenCL";
    for (const std::string_view variant : workload->passes(0).choices().variants)
      EXPECT_TRUE(ran.contains(variant) || !offers_exactly) << variant << " did not run";
    return ran;
  }

  // A CPU splits only long lists among its threads; a simulated GPU is too slow for them.
  Index long_list() const { return backend_->device().is_host ? 4100 : 1100; }

  Host host_;
  Resources resources_{host_};
  std::unique_ptr<Backend> backend_;
  std::size_t jobs_ = 0;
  std::size_t runs_ = 0;
};

class Conformance : public OnBackend {
 protected:
  // OpenCL compiles each vec when it is first used, so most kernels get two of them.
  static std::vector<Index> vecs() {
    if (GetParam().backend.name == "OpenCL" && GetParam().kernel->name != "GS") return {1, 8};
    return {1, 2, 4, 8, 16, 32, 64};
  }

  // A bag of 7 leaves a short one at the end of every list here.
  static Pattern shaped(Pattern pattern, Shape shape) {
    if (GetParam().kernel->effect == Effect::kSums) shape.bag = 7;
    pattern.shape = shape;
    pattern.has_one_list = GetParam().kernel->name == "GSAdd" && shape.index_bytes == 4;
    if (pattern.has_one_list) pattern.scatter = pattern.gather;
    return pattern;
  }
};

TEST_P(Conformance, OneWriterForEachCell) {
  for (const Pattern& pattern : shapes_without_races(sides(), long_list()))
    try_every_way(shaped(pattern, {}), vecs());
}

TEST_P(Conformance, SeveralWritersForACell) {
  for (const Pattern& pattern : shapes_with_races(sides(), long_list()))
    try_every_way(shaped(pattern, {}), vecs());
}

// A GPU's worker moves `vec` repeats at a time, so it needs that many.
TEST_P(Conformance, ManyRepeatsForEachWorker) {
  const auto with_count = [](Index count) {
    return replayed(sides(), spaced(1100, 1), count, {1100});
  };
  const Index workers = backend_->widest_split({GetParam().kernel, with_count(512)}).workers;
  for (const Index vec : vecs()) {
    if (vec <= 16) try_every_way(with_count(workers * vec + 2), {vec});
  }
}

TEST_P(Conformance, TypesRowsAndFields) {
  const std::vector<Shape> shapes = {{4, 4},      {4, 8},       {8, 4},       {8, 4, 3},
                                     {4, 8, 129}, {8, 8, 1, 5}, {4, 4, 1, 3}, {4, 4, 32, 2},
                                     {8, 8, 16},  {4, 4, 2},    {4, 8, 200},  {4, 8, 3},
                                     {8, 8, 2},   {4, 4, 8},    {4, 8, 16}};
  // OpenCL compiles each shape, so its kernels share them out.
  const std::size_t step = GetParam().backend.name == "OpenCL" ? 5 : 1;
  const std::vector<const Kernel*> kernels = all_kernels();
  const std::size_t first = std::ranges::find(kernels, GetParam().kernel) - kernels.begin();
  for (std::size_t i = first % step; i < shapes.size(); i += step) {
    const bool is_wide = shapes[i].row_bytes() > 64;
    const std::vector<Index> vec = step > 1 ? std::vector<Index>{8} : std::vector<Index>{1, 8};
    for (const Pattern& pattern :
         {uniform_pattern(sides(), is_wide ? 75 : long_list() - 1, 3, 100, 1),
          replayed(sides(), {4, 0, 9, 4, 2, 11, 5, 8, 1}, 13, {3, 12}, 13),
          replayed(sides(), {5, 1, 5, 0, 5, 2, 2, 7, 3, 5}, 1, {0})})
      try_every_way(shaped(pattern, shapes[i]), vec);
  }
}

// OpenMP has a loop for each size of short row, and sums short bags four at a time.
class EverySize : public Conformance {};

TEST_P(EverySize, OfRowAndBag) {
  std::vector<std::pair<int, int>> sizes = {{4, 65}, {4, 130}, {4, 600}, {8, 33}, {8, 300}};
  for (const int bytes : {4, 8}) {
    for (int width = 1; width * bytes <= 160; ++width) sizes.emplace_back(bytes, width);
  }
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    const auto [element_bytes, width] = sizes[step];
    Pattern pattern = uniform_pattern(sides(), 701, 2, 100, 1);
    pattern.shape = {element_bytes, step % 3 == 0 ? 4 : 8, width, step % 4 == 0 ? 3 : 1};
    if (GetParam().kernel->effect == Effect::kSums)
      pattern.shape.bag = std::array{2, 7, 16, 20, 70}[step % 5];
    const auto workload = workload_for(pattern);
    for (const std::string& target : simd_targets()) {
      use_simd_target(target);
      for (const std::string_view variant : workload->passes(0).choices().variants)
        EXPECT_TRUE(runs_right(*workload, {variant, 32, 0, 1, Tuning::kNonTemporal, 32}));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, EverySize, subjects(goes_through_lists, true), name_of);

INSTANTIATE_TEST_SUITE_P(All, Conformance, subjects(goes_through_lists), name_of);

class RowsOfAnyLength : public Conformance {
 protected:
  static Pattern with_rows(const std::vector<Index>& lengths, Shape shape, Index count = 1) {
    std::vector<Index> offsets = {0};
    for (const Index length : lengths) offsets.push_back(offsets.back() + length);
    std::vector<Index> list(offsets.back());
    for (Index j = 0; j < std::ssize(list); ++j) list[j] = j * j % 211;
    Pattern pattern = replayed(sides(), list, count, {5}, count);
    pattern.shape = shape;
    pattern.offsets = IndexList(std::move(offsets));
    return pattern;
  }

  // On a CPU a vec of 64 is another loop; elsewhere so many work items share a row.
  std::vector<Index> some_vecs() const {
    if (GetParam().backend.can.set_threads) return {1, 8, 64};
    return {1, 8};
  }
};

TEST_P(RowsOfAnyLength, FromEmptyTo33) {
  std::vector<Index> lengths = {0, 0};
  for (Index length = 1; length <= 33; ++length)
    lengths.insert(lengths.end(), {length, length % 3});
  lengths.insert(lengths.end(), 70, 0);
  for (const Shape& shape : {Shape(), Shape{4, 4}, Shape{8, 4, 3}, Shape{4, 8, 129},
                             Shape{4, 4, 8, 2}, Shape{8, 4, 1, 3}})
    try_every_way(with_rows(lengths, shape), some_vecs());
  try_every_way(with_rows(lengths, {}), {2, 32});
}

TEST_P(RowsOfAnyLength, OneRowHoldsMostOfTheList) {
  for (const Shape& shape : {Shape(), Shape{4, 4}, Shape{8, 4, 3}, Shape{4, 4, 8, 2}}) {
    for (const auto& lengths : {std::vector<Index>{3, 0, 4000, 0, 5}, {2500}, {1700, 0, 1900}})
      try_every_way(with_rows(lengths, shape), some_vecs());
  }
}

TEST_P(RowsOfAnyLength, InRepeats) {
  try_every_way(with_rows({2, 0, 9, 1, 0}, {}, 70), some_vecs());
  try_every_way(with_rows({2, 0, 9, 1, 0}, {8, 4, 3}, 70), some_vecs());
  std::vector<Index> lengths(40, 1);
  lengths[17] = long_list();
  try_every_way(with_rows(lengths, {}, 2), some_vecs());
}

INSTANTIATE_TEST_SUITE_P(All, RowsOfAnyLength,
                         subjects([](const Kernel& k) { return k.effect == Effect::kSums; }),
                         name_of);

class Chain : public RowsOfAnyLength {};

// A negative term moves the next address on by one. So from 0, 2, 4, 6 with a negative cell at 0
// and 3, the loads go to 0, 3, 5, 6: the third only if the second's result came before its address.
TEST_P(Chain, EachAddressWaitsForTheLoadBeforeIt) {
  Job job{GetParam().kernel, replayed(sides(), {0, 2, 4, 6, 7}, 1, {0})};
  job.pattern.offsets = IndexList({0, 4, 5});
  job.kernel->family().survey(job);
  const Layout layout = layout_on(*backend_, job);
  const auto memory = backend_->allocate(job, layout);
  const Arrays arrays(*memory, layout, 0);
  job.kernel->family().upload_indices(job, arrays);
  const std::array<double, 8> source = {-1, 2, 4, -8, 16, 32, 64, 128};
  memory->upload(arrays.at(0, kSource), source.data());
  const auto passes = backend_->bind(job, arrays);
  int ran = 0;
  for (const std::string_view variant : GetParam().backend.variants) {
    try {
      passes->require({variant, 8});
    } catch (const Skip&) {
      continue;
    }
    memory->fill(arrays.at(0, kTarget), {});
    passes->run({variant, 8}, 0, 1);
    const TargetImage sums = memory->fetch(arrays.at(0, kTarget), INT64_MAX);
    EXPECT_EQ(*sums.find<double>(0), -1 - 8 + 32 + 64) << variant;
    EXPECT_EQ(*sums.find<double>(1), 128) << variant;
    ++ran;
  }
  EXPECT_EQ(ran, 2);
}

INSTANTIATE_TEST_SUITE_P(All, Chain,
                         subjects([](const Kernel& k) { return k.name == "GatherChain"; }),
                         name_of);

class EachBackend : public OnBackend {};

TEST_P(EachBackend, RunsEveryVariantOnALongGather) {
  const auto& variants = GetParam().backend.variants;
  std::set<std::string_view> wanted(variants.begin(), variants.end());
  wanted.erase("memcpy");
  if (!backend_->device().is_host)
    std::erase_if(wanted, [](std::string_view variant) { return Tuning{variant}.prefetches(); });
  EXPECT_EQ(try_every_way(uniform_pattern(sides(), long_list(), 2, 100, 1), {8}), wanted);
}

// Row 110,000,000 of ten floats starts at 4.1 GiB, which a 32-bit product would miss.
TEST_P(EachBackend, ReachesPast4GiBThrough32BitIndices) {
  Pattern pattern = replayed(sides(), {0, 110'000'001, 3, 110'000'000}, 1, {0});
  pattern.shape = {4, 4, 10};
  try {
    try_every_way(pattern, {8});
  } catch (const Skip& skip) {
    GTEST_SKIP() << skip.what();
  }
}

INSTANTIATE_TEST_SUITE_P(All, EachBackend,
                         subjects([](const Kernel& k) { return k.name == "Gather"; }), name_of);

class EachWayToAdd : public OnBackend {};

TEST_P(EachWayToAdd, AddsUpAsAtomicAddsDo) {
  std::vector<Pattern> patterns = shapes_with_races(sides(), long_list());
  patterns.push_back(uniform_pattern(sides(), long_list(), 1, 100, 1));
  for (Pattern pattern : patterns) {
    for (const Adds adds : {Adds::kOwned, Adds::kPrivate}) {
      for (const Shape& shape : {Shape(), Shape{4, 4, 3, 2}}) {
        pattern.shape = shape;
        Job job{.kernel = GetParam().kernel,
                .pattern = pattern,
                .worksets = 2,
                .threads = 3,
                .hardware = {.workers = 3},
                .adds = adds};
        job.kernel->family().survey(job);
        EXPECT_EQ(job.pattern.elements(), pattern.elements());
        Workload workload(*backend_, job);
        for (const std::string_view variant : workload.passes(0).choices().variants)
          EXPECT_TRUE(runs_right(workload, {variant, 8}));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, EachWayToAdd,
    subjects([](const Kernel& k) { return k.effect == Effect::kAdds && k.has_indices(); }, true),
    name_of);

class PlainConformance : public OnBackend {};

// For every other family: lengths from 4, with each number of fields in turn.
TEST_P(PlainConformance, MatchesTheReference) {
  for (const std::string& target : simd_targets()) {
    SCOPED_TRACE(target);
    use_simd_target(target);
    const bool has_fields = GetParam().kernel->name == "VectorAdd";
    for (int step = 0; step < (has_fields ? kMostFields - 1 : 8); ++step) {
      const auto workload = workload_for(
          has_fields ? Pattern{.length = 1 + step * step, .shape = {.fields = 2 + step}}
                     : Pattern{kLeastGridEdge + step});
      for (const std::string_view variant : workload->passes(0).choices().variants)
        EXPECT_TRUE(runs_right(*workload, {variant}));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, PlainConformance,
                         subjects([](const Kernel& k) { return !goes_through_lists(k); }), name_of);

}  // namespace
}  // namespace spatter::test
