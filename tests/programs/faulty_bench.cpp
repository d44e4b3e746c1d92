// spatter_bench with a fault planted in every case at stride 2. $FAULT names it (see
// planted_faults.hpp; also out-of-memory and crash), $FAULT_AFTER delays it by that many checks,
// and $FAULT_RANK confines it to one rank.
#include <csignal>
#include <cstdlib>

#include "benchmarks/programs/bench.hpp"
#include "tests/kernels/planted_faults.hpp"

namespace spatter::test {
namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

class FaultyBackend final : public Backend {
 public:
  FaultyBackend(std::unique_ptr<Backend> real, int rank)
      : real_(std::move(real)),
        is_faulty_(std::stoi(variable("FAULT_RANK", std::to_string(rank).c_str())) == rank) {}

  const Device& device() const override { return real_->device(); }
  void require(const Job& job) override { real_->require(job); }

  std::unique_ptr<Workload> prepare(const Job& job) override {
    const auto& side = job.pattern.gather ? job.pattern.gather : job.pattern.scatter;
    if (!is_faulty_ || !side || side->indices.stride() != 2) return real_->prepare(job);
    const std::string fault = variable("FAULT", "none");
    if (fault == "out-of-memory") throw std::bad_alloc();
    if (fault == "crash") std::raise(SIGKILL);
    return std::make_unique<FaultyWorkload>(*real_, job, fault,
                                            std::stoi(variable("FAULT_AFTER", "0")));
  }

 private:
  std::unique_ptr<Backend> real_;
  bool is_faulty_;
};

}  // namespace
}  // namespace spatter::test

int main(int argc, char** argv) {
  auto backends = spatter::all_backends();
  for (spatter::BackendKind& kind : backends) {
    if (!kind.open) continue;
    kind.open = [open = kind.open](spatter::Resources& resources, std::size_t device) {
      return std::make_unique<spatter::test::FaultyBackend>(open(resources, device),
                                                            resources.host.rank_on_node);
    };
  }
  return spatter::run_spatter_bench(argc, argv, backends);
}
