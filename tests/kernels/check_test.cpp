#include "kernels/check.hpp"

#include "kernels/backends.hpp"
#include "kernels/openmp/openmp_backend.hpp"
#include "patterns/input_error.hpp"
#include "patterns/traffic.hpp"
#include "tests/kernels/planted_faults.hpp"
#include "tests/kernels/shapes.hpp"
#include "tests/scratch.hpp"

namespace spatter::test {
namespace {

using testing::HasSubstr;

class Check : public testing::Test {
 protected:
  std::string verdict(const Job& job, const std::string& fault, Index passes_run = 1) {
    FaultyWorkload workload(*backend_, job, fault);
    workload.poison();
    workload.run({"plain"}, 0, passes_run);
    return error_of<WrongResult>(
        [&] { check(job, workload, {"plain"}, 1, host_.topology.cpus()); });
  }

  Host host_;
  Resources resources_{host_};
  std::unique_ptr<Backend> backend_ = openmp_backend().open(resources_, 0);
};

TEST_F(Check, FindsEachPlantedFaultInEveryKernelAndShape) {
  for (const Kernel& kernel : all_kernels()) {
    if (!kernel.sides.gathers && !kernel.sides.scatters) continue;
    for (const Pattern& pattern : {uniform_pattern(kernel.sides, 1000, 2, 100, 1),
                                   replayed(kernel.sides, spaced(8, 2), 50, {16}, 50)}) {
      const Job job{.kernel = &kernel, .pattern = pattern, .pages = Pages::kBase};
      EXPECT_EQ(verdict(job, "none"), "no error") << kernel.name;
      for (const char* fault : {"wrong-index", "dropped-tail", "stray-write", "write-past-end"}) {
        EXPECT_THAT(verdict(job, fault), HasSubstr("target[")) << kernel.name << " " << fault;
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

TEST_F(Check, CountsEveryAdd) {
  const Kernel& add = find_kernel("ScatterAdd");
  const Job job{.kernel = &add,
                .pattern = replayed(add.sides, {0, 0, 3}, 5000, {0}),
                .several_writers = true};
  EXPECT_EQ(verdict(job, "none"), "no error");
  EXPECT_THAT(verdict(job, "none", 2), HasSubstr("does not hold the sum"));
  EXPECT_THAT(verdict(job, "dropped-repeat"), HasSubstr("target["));
}

TEST_F(Check, SeesASumThatIsShortByOne) {
  const Kernel& add = find_kernel("ScatterAdd");
  const Job job{
      .kernel = &add, .pattern = replayed(add.sides, {0}, 100, {0}), .several_writers = true};
  FaultyWorkload workload(*backend_, job, "none");
  workload.poison();
  workload.run({"plain"}, 0, 1);
  *workload.target(0, kTarget).find(0) -= 1;
  EXPECT_THROW(check(job, workload, {"plain"}, 1, host_.topology.cpus()), WrongResult);
}

TEST_F(Check, FindsFaultsInTheArrayKernels) {
  for (const Kernel& kernel : all_kernels()) {
    if (kernel.fields == nullptr) continue;
    const Job job{.kernel = &kernel, .pattern = {.length = 6}, .arrays = 3, .pages = Pages::kBase};
    EXPECT_EQ(verdict(job, "none"), "no error") << kernel.name;
    EXPECT_NE(verdict(job, "stray-write"), "no error") << kernel.name;
    EXPECT_THAT(verdict(job, "write-past-end"), HasSubstr("outside the array")) << kernel.name;
  }
}

TEST(TargetImage, FindsThePackedCells) {
  std::vector<std::uint64_t> words(20);
  const std::vector<Index> positions = {-3, 0, 63, 64, 700, 1000};
  for (const Index position : positions)
    words[(position + Layout::kGuard) / 64] |= std::uint64_t{1} << (position + Layout::kGuard) % 64;
  const TargetImage image = TargetImage::packed(1000, words);
  ASSERT_EQ(image.values().size(), positions.size());
  for (Index place = 0; place < std::ssize(positions); ++place) {
    EXPECT_EQ(image.find(positions[place]), &image.values()[place]);
    EXPECT_EQ(image.position_of(place), positions[place]);
  }
  EXPECT_EQ(image.find(1), nullptr);
}

// Filters are unanchored, so "Add/OpenMP" must not be able to mean two kernels.
TEST(Kernels, NoNameEndsWithAnother) {
  for (const Kernel& a : all_kernels()) {
    for (const Kernel& b : all_kernels())
      EXPECT_TRUE(&a == &b || !a.name.ends_with(b.name)) << a.name;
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
