// What --explain works out from the indices alone. Nothing here is timed.
#include "harness/explain/probes.hpp"

#include <gtest/gtest.h>

#include "harness/cases/expand.hpp"
#include "harness/explain/locality.hpp"

namespace spatter::explain {
namespace {

// Two workers of a host with no other cache than the one given.
class Probes : public testing::Test {
 protected:
  Subject subject_of(const char* kernel, std::vector<std::pair<const char*, const char*>> flags) {
    Request request;
    request.set_backend("openmp");
    request.kernels = {&find_kernel(kernel)};
    flags.insert(flags.end(), {{"threads", "2"}, {"worksets", "1"}, {"pages", "base"}});
    for (const auto& [key, value] : flags) request.set(key, value);
    Remarks remarks;
    given_ = expand(request, all_backends(), 1, remarks).front();
    return {given_, device_, plan_for(given_, {given_.allocator}, *backend_, host_, false)};
  }

  Host host_;
  Resources resources_{host_};
  std::unique_ptr<Backend> backend_ = all_backends().front().open(resources_, 0);
  Device device_ = backend_->device();
  Case given_;
};

TEST_F(Probes, LocalityCountsLinesAndTellsOrderedFromScattered) {
  device_.is_host = false;  // so that its one cache is the one below, on every machine
  device_.cache_bytes = 1 << 20;
  const Locality ordered =
      locality_of(subject_of("Gather", {{"elements", "2^18"}, {"stride", "4"}}), host_);
  EXPECT_EQ(ordered.accesses, 1 << 18);
  EXPECT_EQ(ordered.distinct, 1 << 18);
  EXPECT_EQ(ordered.footprint, (32 + 8 + 8) << 18);
  EXPECT_DOUBLE_EQ(ordered.line_use, 0.25);
  EXPECT_NEAR(ordered.caches.at(0).hit_share, 0.5, 0.02);
  EXPECT_NEAR(ordered.memory_bytes, 48, 1);
  EXPECT_LT(ordered.scattered_lines, 0.02);

  const Locality shuffled = locality_of(
      subject_of("Gather", {{"elements", "2^18"}, {"stride", "8"}, {"rand", "100"}}), host_);
  EXPECT_NEAR(shuffled.memory_bytes, 64 + 16, 2);
  EXPECT_GT(shuffled.scattered_lines, 0.95);

  const Locality small =
      locality_of(subject_of("Gather", {{"elements", "4096"}, {"rows", "64"}}), host_);
  EXPECT_EQ(small.distinct, 64);
  EXPECT_EQ(small.memory_bytes, 0);
}

TEST_F(Probes, TheCachedProbeFitsInL1AndKeepsItsAtomics) {
  const Subject subject = subject_of("ScatterAdd", {{"elements", "2^16"}, {"rows", "2^20"}});
  const Plan plan = plan_for(cached_probe(subject), {given_.allocator}, *backend_, host_, false);
  EXPECT_LE(plan.traffic.lines.total() / subject.workers(), 16 << 10);
  EXPECT_TRUE(plan.job.several_writers);
}

TEST_F(Probes, WorkersShareLinesInOneSharingProbeAndNoneInTheOther) {
  EXPECT_TRUE(sharing_probes(subject_of("Gather", {{"elements", "4096"}, {"rows", "64"}})).empty());
  EXPECT_TRUE(sharing_probes(subject_of("Scatter", {{"elements", "4096"}})).empty());
  const auto probes =
      sharing_probes(subject_of("ScatterAdd", {{"elements", "4096"}, {"rows", "64"}}));
  ASSERT_EQ(probes.size(), 2);
  const auto shared_lines = [](const Case& probe) {
    const Pattern pattern = probe.pattern();
    std::array<std::set<Index>, 2> lines;
    for (Index j = 0; j < 4096; ++j)
      lines[j / 2048].insert(pattern.scatter->indices.values()[j] / 8);
    return std::ranges::count_if(lines[0], [&](Index line) { return lines[1].contains(line); });
  };
  EXPECT_EQ(shared_lines(probes[0]), 8);
  EXPECT_EQ(shared_lines(probes[1]), 0);
}

TEST_F(Probes, TheChasesCoverTheIndexedArray) {
  const auto probes = latency_probes(subject_of("Gather", {{"elements", "4096"}, {"stride", "8"}}));
  ASSERT_EQ(probes.size(), 2);
  EXPECT_EQ(probes[0].name(), "Chase/OpenMP/default/cycle/pages:base/n:32768/chains:1/manual_time");
  EXPECT_EQ(probes[1].number("chains"), 32);
}

}  // namespace
}  // namespace spatter::explain
