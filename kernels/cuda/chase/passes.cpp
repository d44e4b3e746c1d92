#include "kernels/chase/chase.hpp"
#include "kernels/cuda/card_memory.hpp"
#include "kernels/cuda/chase/device_code.hpp"
#include "text/number.hpp"

namespace spatter::cuda {
namespace {

class ChasePasses final : public Passes {
 public:
  ChasePasses(CardMemory& memory, const Job& job, const Arrays& arrays)
      : memory_(memory), arrays_(arrays), chase_(job), worksets_(job.worksets) {}

  Choices choices() const override { return {{"plain"}}; }

  double run(const Tuning& /*tuning*/, Index workset, Index passes) override {
    const Index block = chains_in_a_group(chase_, memory_.card().multiprocessors);
    return memory_.timeline().time(passes, [&](Index pass) {
      const auto array = [&](ChaseOperand operand) {
        return arrays_.pointer((workset + pass) % worksets_, operand);
      };
      launch(chase_kernel(), ceil_div(chase_.chains(), block), block, memory_.timeline().stream(),
             array(kNext), array(kStarts), array(kEnds), chase_.chains(), chase_.steps);
    });
  }

 private:
  CardMemory& memory_;
  Arrays arrays_;
  Chase chase_;
  Index worksets_;
};

const CudaLoops kLoops("chase", make_passes<ChasePasses>);

}  // namespace
}  // namespace spatter::cuda
