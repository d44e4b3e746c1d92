// spatter_bench with a fault planted in every case at stride 2, or a model in all. $FAULT names it
// (see planted_faults.hpp), $FAULT_AFTER delays it, and $FAULT_RANK confines it to one rank.
#include <cstdlib>

#include "harness/programs/bench.hpp"
#include "tests/kernels/planted_faults.hpp"

namespace spatter::test {
namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::unique_ptr<Backend> with_fault(std::unique_ptr<Backend> real, int rank) {
  if (std::stoi(variable("FAULT_RANK", std::to_string(rank).c_str())) != rank) return real;
  const auto has_stride_2 = [](const Job& job) {
    const auto& side = job.pattern.gather ? job.pattern.gather : job.pattern.scatter;
    if (variable("FAULT", "").ends_with("model")) return true;
    return side && side->indices.stride() == 2;
  };
  return std::make_unique<FaultyBackend>(std::move(real), variable("FAULT", "none"),
                                         std::stoi(variable("FAULT_AFTER", "0")), has_stride_2);
}

}  // namespace
}  // namespace spatter::test

int main(int argc, char** argv) {
  auto backends = spatter::all_backends();
  for (spatter::BackendKind& kind : backends) {
    if (!kind.open) continue;
    kind.open = [open = kind.open](spatter::Resources& resources, std::size_t device) {
      return spatter::test::with_fault(open(resources, device), resources.host.rank_on_node);
    };
  }
  return spatter::run_spatter_bench(argc, argv, backends);
}
