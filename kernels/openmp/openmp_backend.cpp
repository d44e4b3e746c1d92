#include "kernels/openmp/openmp_backend.hpp"

#include <fmt/format.h>

#include "kernels/openmp/team.hpp"
#include "kernels/openmp/workloads.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

Device describe(const Host& host) {
  const Topology& topology = host.topology;
  Device device = host_device(host);
  const std::string users = Team::users_binding(topology);
  const std::string cpus = format_cpus(topology.cpus());
  device.threads = Team::default_size(topology);
  device.summary =
      fmt::format("CPUs {}, {}, {}, {} cache", cpus, users.empty() ? "pinned" : users,
                  simd_targets().front(), format_bytes(static_cast<double>(device.cache_bytes)));
  device.details = {{"cpus", cpus},
                    {"binding", users.empty() ? "pinned, spread over the cores" : users},
                    {"simd", simd_targets().front()}};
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

  void require(const Job& job) override {
    // The threads' stacks count against ulimit -v, so they must exist before the room is measured.
    const Team team(resources_.host.topology, threads_for(job));
    resources_.require_memory(job, openmp_layout(job, team.size()).bytes());
  }

  std::unique_ptr<Workload> prepare(const Job& job) override {
    return (job.kernel->fields != nullptr ? prepare_fields : prepare_sparse)(job, resources_,
                                                                             threads_for(job));
  }

 private:
  int threads_for(const Job& job) const { return job.threads > 0 ? job.threads : device_.threads; }

  Resources& resources_;
  Device device_;
};

}  // namespace

BackendKind openmp_backend() {
  return {
      .name = "OpenMP",
      .variants = openmp_variants(),
      .has_threads = true,
      .devices = [](const Host& host) { return std::vector{describe(host)}; },
      .open = [](Resources& resources,
                 std::size_t /*device*/) { return std::make_unique<OpenmpBackend>(resources); }};
}

}  // namespace spatter
