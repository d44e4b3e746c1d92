#include "kernels/chase/chase.hpp"
#include "kernels/opencl/buffers.hpp"

namespace spatter::opencl {
namespace {

// On a CPU a work item is a thread, with all its chains.
class ChasePasses final : public Passes {
 public:
  ChasePasses(Buffers& buffers, const Job& job, const Arrays& arrays)
      : buffers_(buffers),
        arrays_(arrays),
        chase_(job),
        worksets_(job.worksets),
        on_host_(is_host_cpu(buffers.programs().device())) {
    if (on_host_) require_few_chains(chase_);
  }

  Choices choices() const override { return {{"plain"}}; }

  double run(const Tuning& /*tuning*/, Index workset, Index passes) override {
    return checked([&] {
      Programs& programs = buffers_.programs();
      const Index each = on_host_ ? chase_.chains_each : 1;
      cl::Kernel& kernel =
          programs.kernel({"chase/chase.cl"}, "-DCHAINS=" + std::to_string(each), "chase");
      const Index units = programs.device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
      const Index group =
          on_host_ ? 1 : std::min(chains_in_a_group(chase_, units), programs.largest_group(kernel));
      return programs.time([&] {
        for (Index pass = 0; pass < passes; ++pass) {
          Arguments arguments(kernel);
          for (const ChaseOperand operand : {kNext, kStarts, kEnds}) {
            const Region array = arrays_.at((workset + pass) % worksets_, operand);
            arguments.add(buffers_.buffer_of(array), Buffers::start_of(array));
          }
          arguments.add(chase_.chains(), chase_.steps);
          programs.enqueue(kernel, chase_.chains() / each, group);
        }
      });
    });
  }

 private:
  Buffers& buffers_;
  Arrays arrays_;
  Chase chase_;
  Index worksets_;
  bool on_host_;
};

const OpenclLoops kLoops("chase", make_passes<ChasePasses>);

}  // namespace
}  // namespace spatter::opencl
