#include "kernels/arrays/arrays.hpp"
#include "kernels/backends.hpp"
#include "kernels/openmp/openmp_backend.hpp"
#include "kernels/workload.hpp"
#include "tests/kernels/planted_faults.hpp"
#include "tests/kernels/shapes.hpp"
#include "tests/scratch.hpp"
#include "text/input_error.hpp"

namespace spatter::test {
namespace {

using testing::HasSubstr;

class Check : public testing::Test {
 protected:
  std::string verdict(Job job, const std::string& fault, Index passes_run = 1) {
    FaultyBackend backend(openmp_backend().open(resources_, 0), fault);
    job.pages = Pages::kBase;
    job.kernel->family().survey(job);
    Workload workload(backend, job);
    workload.passes(0).run({"plain"}, 0, passes_run);
    return error_of<WrongResult>([&] { workload.check(0, {"plain"}, 1, host_.topology.cpus()); });
  }

  Host host_;
  Resources resources_{host_};
};

TEST_F(Check, FindsEachPlantedFaultInEveryKernelAndShape) {
  for (const Kernel* kernel : all_kernels()) {
    if (!kernel->has_indices()) continue;
    for (Pattern pattern : {uniform_pattern(kernel->sides, 1000, 2, 100, 1),
                            replayed(kernel->sides, spaced(8, 2), 50, {16}, 50)}) {
      for (const Shape& shape : {Shape(), Shape{4, 4, 3, 2}}) {
        pattern.shape = shape;
        std::vector faults = {"wrong-index", "dropped-tail", "stray-write", "write-past-end",
                              "idle"};
        if (shape.fields > 1) faults.insert(faults.end(), {"swapped-fields", "short-row"});
        // Ones are the same in any order, and in every field.
        if (!kernel->has_source) {
          std::erase_if(faults, [](std::string_view f) {
            return f == "wrong-index" || f == "swapped-fields";
          });
        }
        EXPECT_EQ(verdict({kernel, pattern}, "none"), "no error") << kernel->name;
        for (const char* fault : faults)
          EXPECT_THAT(verdict({kernel, pattern}, fault), HasSubstr("target["))
              << kernel->name << " " << fault;
      }
    }
  }
}

TEST_F(Check, FindsADroppedTermAndIgnoredValues) {
  for (const char* name : {"GatherSum", "SpMV", "GatherChain"}) {
    const Kernel& kernel = find_kernel(name);
    for (const int element_bytes : {8, 4}) {
      for (const Index length : {12, 3'000'000}) {
        Job job{&kernel, uniform_pattern(kernel.sides, length, 1, 0, 1)};
        job.pattern.offsets = IndexList({0, 3, 3, length});
        job.pattern.shape.element_bytes = element_bytes;
        EXPECT_EQ(verdict(job, "none"), "no error") << name;
        EXPECT_THAT(verdict(job, "dropped-term"), HasSubstr("target[2] does not hold")) << name;
        if (kernel.name != "SpMV") continue;
        EXPECT_THAT(verdict(job, "ignored-values"), HasSubstr("target[0] does not hold"));
      }
    }
  }
}

TEST_F(Check, SeesADroppedRepeatOfAGatherThatOverwritesItsDenseSide) {
  const Kernel& gather = find_kernel("Gather");
  const Job job{
      .kernel = &gather, .pattern = replayed(gather.sides, spaced(8, 1), 50, {8}), .threads = 1};
  EXPECT_THAT(verdict(job, "dropped-repeat"), HasSubstr("holds a value that no access puts there"));
}

TEST_F(Check, CountsEveryAddInDoublesAndInFloats) {
  const Kernel& add = find_kernel("ScatterAdd");
  for (const int element_bytes : {8, 4}) {
    Job job{&add, replayed(add.sides, {0, 0, 3}, 500'000, {0})};
    job.pattern.shape.element_bytes = element_bytes;
    EXPECT_EQ(verdict(job, "none"), "no error");
    EXPECT_THAT(verdict(job, "none", 2), HasSubstr("does not hold the sum"));
    EXPECT_THAT(verdict(job, "dropped-repeat"), HasSubstr("target["));
  }
}

TEST_F(Check, TellsNeighboursApartPastTheLastWholeFloat) {
  const Kernel& gather = find_kernel("Gather");
  Job job{&gather, replayed(gather.sides, {0, 1 << 25, (1 << 25) + 1}, 1, {0})};
  job.pattern.shape.element_bytes = 4;
  EXPECT_EQ(verdict(job, "none"), "no error");
  EXPECT_THAT(verdict(job, "wrong-index"), HasSubstr("target["));
}

TEST_F(Check, FindsFaultsInTheArrayKernels) {
  for (const Kernel& kernel : array_kernels()) {
    const Job job{&kernel, {.length = 6, .shape = {.fields = 3}}};
    EXPECT_EQ(verdict(job, "none"), "no error") << kernel.name;
    EXPECT_NE(verdict(job, "stray-write"), "no error") << kernel.name;
    EXPECT_THAT(verdict(job, "write-past-end"), HasSubstr("outside the array")) << kernel.name;
  }
}

TEST_F(Check, FollowsEveryChainOfAChase) {
  for (const Index chains : {1, 3, 8}) {
    const Job job{.kernel = &find_kernel("Chase"),
                  .pattern = {.length = 4096, .count = chains},
                  .hardware = {.workers = 3}};
    EXPECT_EQ(verdict(job, "none"), "no error");
    EXPECT_THAT(verdict(job, "none", 2), HasSubstr("chain 0 ended at"));
    EXPECT_THAT(verdict(job, "idle"), HasSubstr("chain 0 ended at"));
    EXPECT_THAT(verdict(job, "stray-write"), HasSubstr("chain 1 ended at"));
    EXPECT_THAT(verdict(job, "write-past-end"), HasSubstr("outside the array"));
  }
}

TEST(TargetImage, FindsThePackedCells) {
  constexpr Index kGuard = Layout::kGuardBytes / 8;
  std::vector<std::uint64_t> words(20);
  const std::vector<Index> positions = {-3, 0, 63, 64, 700, 1000};
  for (const Index position : positions)
    words[(position + kGuard) / 64] |= std::uint64_t{1} << (position + kGuard) % 64;
  const TargetImage image = TargetImage::packed({.elements = 1000}, words);
  ASSERT_EQ(image.cells().size(), 8 * positions.size());
  for (Index place = 0; place < std::ssize(positions); ++place) {
    EXPECT_EQ(image.find<double>(positions[place]), static_cast<void*>(&image.cells()[8 * place]));
    EXPECT_EQ(image.position_of(place), positions[place]);
  }
  EXPECT_EQ(image.find<double>(1), nullptr);
}

// Filters are unanchored, so "Add/OpenMP" must not be able to mean two kernels.
TEST(Kernels, NoNameEndsWithAnother) {
  for (const Kernel* a : all_kernels()) {
    for (const Kernel* b : all_kernels())
      EXPECT_TRUE(a == b || !a->name.ends_with(b->name)) << a->name;
  }
}

TEST(Devices, AreChosenByNumberByNameOrInTurn) {
  const std::vector<Device> devices = {{.name = "A100"}, {.name = "A100"}, {.name = "RTX 3090"}};
  EXPECT_EQ(choose_device(devices, "1", 0), 1U);
  EXPECT_EQ(choose_device(devices, "3090", 0), 2U);
  EXPECT_EQ(choose_device(devices, "a1", 1), 1U);
  EXPECT_EQ(choose_device(devices, "", 1), 1U);
  EXPECT_EQ(choose_device(devices, "", 2), 0U);
  EXPECT_THAT(error_of<InputError>([&] { choose_device(devices, "7", 0); }),
              HasSubstr("2 (RTX 3090)"));
}

}  // namespace
}  // namespace spatter::test
