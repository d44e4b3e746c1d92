#include "platform/energy.hpp"

#include <sys/fsuid.h>

#include "platform/nvml.hpp"
#include "tests/scratch.hpp"

namespace spatter::test {
namespace {

using testing::HasSubstr;

class Rapl : public testing::Test {
 protected:
  Rapl() {
    zone("intel-rapl:0", "package-0", 900);
    zone("intel-rapl:0:0", "core", 0);
    zone("intel-rapl:0:1", "dram", 0);
    zone("intel-rapl:1", "psys", 0);
    zone("intel-rapl:2", "package-1", 0);
    zone("intel-rapl-mmio:0", "package-0", 0);
  }
  void zone(const std::string& folder, const std::string& name, long joules) {
    const std::string base = "sys/class/powercap/" + folder;
    tree_.write(base + "/name", name + "\n");
    tree_.write(base + "/energy_uj", std::to_string(joules * 1'000'000) + "\n");
    tree_.write(base + "/max_energy_range_uj", "1000000000\n");
    tree_.write(base + "/constraint_0_power_limit_uw", "105000000\n");
  }

  Scratch tree_;
};

TEST_F(Rapl, SumsPackagesAndDramOnlyAcrossAWrap) {
  const Meter meter = open_rapl(tree_.root());
  EXPECT_EQ(meter.source, "RAPL (package-0, dram, package-1)");
  zone("intel-rapl:0", "package-0", 50);
  zone("intel-rapl:0:0", "core", 70);
  zone("intel-rapl:0:1", "dram", 7);
  zone("intel-rapl:1", "psys", 500);
  zone("intel-rapl:2", "package-1", 20);
  zone("intel-rapl-mmio:0", "package-0", 150);
  EXPECT_DOUBLE_EQ(meter.joules(), 150 + 7 + 20);
}

TEST_F(Rapl, SaysWhenOnlyRootMayRead) {
  namespace fs = std::filesystem;
  fs::permissions(tree_.root(), fs::perms::all);
  fs::permissions(tree_.root() / "sys/class/powercap/intel-rapl:0/energy_uj", fs::perms::none);
  const int before = setfsuid(65534);  // root would read it regardless
  EXPECT_THAT(error_of<std::runtime_error>([&] { open_rapl(tree_.root()); }),
              HasSubstr("readable by root only"));
  EXPECT_EQ(cpu_power_limit_watts(tree_.root()), 210);
  setfsuid(before);
}

TEST(Cray, ReadsTheCpusAndTheirMemoryElseTheNode) {
  const Scratch tree;
  tree.write("sys/cray/pm_counters/freshness", "7\n");
  tree.write("sys/cray/pm_counters/energy", "9000 J 1700000000 us\n");
  EXPECT_EQ(open_cpu_meter(tree.root()).joules(), 9000);
  tree.write("sys/cray/pm_counters/cpu_energy", "600 J 1700000000 us\n");
  tree.write("sys/cray/pm_counters/memory_energy", "40 J 1700000000 us\n");
  EXPECT_EQ(open_cpu_meter(tree.root()).joules(), 640);
}

class Nvml : public testing::Test {
 protected:
  Nvml() { setenv("SPATTER_NVML_LIBRARY", SPATTER_FAKE_NVML, 1); }
  ~Nvml() override { unsetenv("FAKE_NVML"); }
  static std::string refusal(const char* mode, const char* bus = "0000:3B:00.0") {
    setenv("FAKE_NVML", mode, 1);
    return error_of<std::runtime_error>([&] { open_nvml(bus); });
  }
};

TEST_F(Nvml, ReadsMillijoulesAndMilliwatts) {
  setenv("FAKE_NVML", "stuck", 1);
  EXPECT_DOUBLE_EQ(open_nvml("0000:3B:00.0").joules(), 12.345);
  EXPECT_EQ(NvmlCard("0000:3B:00.0").power_limit_watts(), 300);
}

TEST_F(Nvml, GivesTheCause) {
  EXPECT_THAT(refusal("unsupported"), HasSubstr("Not Supported"));
  EXPECT_THAT(refusal("unloaded"), HasSubstr("Driver Not Loaded"));
  EXPECT_THAT(refusal("", "0000:FF:00.0"), HasSubstr("Not Found"));
}

TEST_F(Nvml, AnIdleCardIsNotThrottled) {
  EXPECT_EQ(NvmlCard("0000:3B:00.0").throttling(), std::nullopt);
  setenv("FAKE_NVML", "hot", 1);
  EXPECT_EQ(NvmlCard("0000:3B:00.0").throttling(), "heat");
}

}  // namespace
}  // namespace spatter::test
