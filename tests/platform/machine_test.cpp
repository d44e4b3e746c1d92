#include "platform/atomic_file.hpp"
#include "platform/conditions.hpp"
#include "platform/memory_limit.hpp"
#include "platform/system_files.hpp"
#include "platform/topology.hpp"
#include "tests/scratch.hpp"

namespace spatter::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

TEST(MemoryLimit, IsTheTightestOfFreeMemoryAndTheCgroupsAbove) {
  const Scratch tree;
  tree.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 4000 kB\n");
  EXPECT_EQ(memory_limit(tree.root(), 4, {}).bytes, 1000 * 1024);
  tree.write("proc/self/cgroup", "0::/job/step\n");
  tree.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  tree.write("sys/fs/cgroup/job/memory.max", "5000\n");
  tree.write("sys/fs/cgroup/job/memory.current", "3000\n");
  tree.write("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000\n");
  EXPECT_EQ(memory_limit(tree.root(), 1, {}).bytes, 3000);
  EXPECT_THAT(memory_limit(tree.root(), 1, {}).cause, HasSubstr("cgroup"));
}

TEST(MemoryLimit, ReadsVersion1CgroupsAndNumaNodes) {
  const Scratch tree;
  tree.write("proc/self/cgroup", "5:cpu,cpuacct:/a\n4:memory:/a\n");
  tree.write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "70000\n");
  tree.write("sys/devices/system/node/node1/meminfo",
             "Node 1 MemFree: 8 kB\nNode 1 Inactive(file): 2 kB\n");
  EXPECT_EQ(memory_limit(tree.root(), 1, {}).bytes, 70000);
  EXPECT_EQ(memory_limit(tree.root(), 1, 1).bytes, 10240);
}

Topology two_sockets() {
  setenv("HWLOC_SYNTHETIC", "pack:2 [numa] l3:1(size=1048576) core:4 pu:2", 1);
  Topology topology;
  unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

TEST(Topology, SpreadsThreadsOverCoresBeforeTheirSiblings) {
  const Topology topology = two_sockets();
  EXPECT_EQ(topology.cores(), 8);
  EXPECT_THAT(topology.cpus_for(2), ElementsAre(0, 8));
  EXPECT_THAT(topology.cpus_for(8), ElementsAre(0, 2, 4, 6, 8, 10, 12, 14));
  EXPECT_EQ(format_cpus(topology.cpus_for(16)), "0-15");
  EXPECT_EQ(topology.cache_bytes(topology.cpus()), 2 << 20);
  EXPECT_THAT(topology.numa_nodes(), ElementsAre(0, 1));
}

TEST(Topology, KeepsToANodeAndToARanksShare) {
  Topology topology = two_sockets();
  topology.bind_to_node(1);
  EXPECT_EQ(format_cpus(topology.cpus()), "8-15");
  EXPECT_THAT(error_of<std::runtime_error>([&] { topology.bind_to_node(0); }),
              HasSubstr("has no allowed core"));
  EXPECT_THAT(error_of<std::runtime_error>([&] { topology.bind_to_node(5); }),
              HasSubstr("does not exist"));
  topology.keep_share(1, 2);
  EXPECT_EQ(format_cpus(topology.cpus()), "12-15");
  topology.keep_share(4, 5);
  EXPECT_EQ(format_cpus(topology.cpus()), "14-15");
}

TEST(Conditions, WarnOfGovernorsAndQuotas) {
  const Scratch tree;
  tree.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance\n");
  tree.write("sys/devices/system/cpu/cpu1/cpufreq/scaling_governor", "powersave\n");
  tree.write("proc/self/cgroup", "0::/\n");
  tree.write("sys/fs/cgroup/cpu.max", "200000 100000\n");
  EXPECT_EQ(governor_warning(tree.root(), {0}), std::nullopt);
  EXPECT_THAT(governor_warning(tree.root(), {0, 1}), Optional(HasSubstr("powersave")));
  EXPECT_EQ(quota_warning(tree.root(), 2), std::nullopt);
  EXPECT_THAT(quota_warning(tree.root(), 3), Optional(HasSubstr("2.0 CPUs")));
}

TEST(AtomicFile, AFailedWriteLeavesTheOldFileAndNoOther) {
  const Scratch folder;
  const auto file = folder.write("r.json", "old");
  const auto fail = [](std::ostream& out) {
    out << "half";
    throw std::runtime_error("stop");
  };
  EXPECT_THROW(write_atomically(file, fail), std::runtime_error);
  EXPECT_EQ(read_word(file), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.root()), {}), 1);
}

TEST(AtomicFile, FollowsALink) {
  const Scratch folder;
  const auto file = folder.write("r.json", "old");
  std::filesystem::create_symlink("r.json", folder.root() / "latest");
  write_atomically(folder.root() / "latest", [](std::ostream& out) { out << "new"; });
  EXPECT_EQ(read_word(file), "new");
}

}  // namespace
}  // namespace spatter::test
