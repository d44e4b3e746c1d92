#include "kernels/openmp/openmp_backend.hpp"

#include <fmt/format.h>
#include <hwy/highway.h>

#include "kernels/openmp/dealing.hpp"
#include "kernels/openmp/host_memory.hpp"
#include "platform/conditions.hpp"
#include "platform/system_files.hpp"

namespace spatter {
namespace {

Device describe(const Host& host) {
  const Topology& topology = host.topology;
  Device device = host_device(host);
  const std::string users = Team::users_binding(topology);
  const std::string cpus = format_cpus(topology.cpus());
  const std::string simd = simd_targets().front();  // Highway's name
  device.threads = Team::default_size(topology);
  device.summary = fmt::format("{}, {}, {} cache", users.empty() ? "pinned" : users,
                               simd.starts_with("AVX3") ? "AVX-512" : simd,
                               format_bytes(static_cast<double>(device.cache_bytes)));
  device.details = {{"cpus", cpus},
                    {"binding", users.empty() ? "pinned, spread over the cores" : users},
                    {"simd", simd}};
  if (const auto version = microcode(system_root()))
    device.details.emplace_back("microcode", *version);
  if (const auto state = gather_data_sampling(system_root())) {
    device.details.emplace_back("gather_data_sampling", *state);
    if (state->starts_with("Mitigation")) {
      device.variant_warnings["simd"] = device.variant_warnings["simd-stream"] =
          "this CPU's mitigation of gather_data_sampling slows gather instructions several times, "
          "so the simd variants measure it and not the memory";
    }
  }
  if (const std::string ignored = Team::ignored_binding(); !ignored.empty())
    device.warnings.push_back(ignored);
  if (!users.empty() && host.numa_node) {
    device.warnings.push_back(
        fmt::format("{} overrides the threads' binding by --numa-node; unset it", users));
  }
  return device;
}

class OpenmpBackend final : public Backend {
 public:
  explicit OpenmpBackend(Resources& resources)
      : resources_(resources), device_(describe(resources.host)) {}

  const Device& device() const override { return device_; }

  Split widest_split(const Job& job) const override {
    if (splits_list(job.pattern, threads_for(job))) return {};
    return {.workers = threads_for(job), .pitch = dense_pitch(job.pattern)};
  }

  void require(const Job& job, const Layout& layout) override {
    // The threads' stacks count against ulimit -v, so they must exist before the room is measured.
    const Team team(resources_.host.topology, threads_for(job));
    resources_.require_memory(job, layout.bytes());
  }

  std::unique_ptr<Memory> allocate(const Job& job, const Layout& layout) override {
    return std::make_unique<HostMemory>(job, layout, resources_, threads_for(job));
  }

  std::unique_ptr<Passes> bind(const Job& job, const Arrays& arrays) override {
    return OpenmpLoops::bind(static_cast<HostMemory&>(arrays.memory()).team(), job, arrays);
  }

  std::vector<int> cpus_of(int threads) override {
    const auto [known, is_new] = cpus_.try_emplace(threads);
    if (is_new) known->second = Team::cpus_in_use(resources_.host.topology, threads);
    return known->second;
  }

  void rest() override { Team::rest(); }

 private:
  int threads_for(const Job& job) const { return job.threads > 0 ? job.threads : device_.threads; }

  Resources& resources_;
  Device device_;
  std::map<int, std::vector<int>> cpus_;  // by the number of threads
};

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const auto target : hwy::SupportedAndGeneratedTargets())
    names.emplace_back(hwy::TargetName(target));
  return names;
}

void use_simd_target(std::string_view name) {
  hwy::SetSupportedTargetsForTest(0);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    if (name == hwy::TargetName(target)) hwy::SetSupportedTargetsForTest(target);
  }
}

BackendKind openmp_backend() {
  return {
      .name = "OpenMP",
      .can = {.set_threads = true},
      .variants = openmp_variants(),
      .runs = OpenmpLoops::has,
      .devices = [](const Host& host) { return std::vector{describe(host)}; },
      .open = [](Resources& resources,
                 std::size_t /*device*/) { return std::make_unique<OpenmpBackend>(resources); }};
}

}  // namespace spatter
