#include "kernels/openmp/arrays/loops.hpp"
#include "kernels/openmp/host_memory.hpp"
#include "text/number.hpp"

namespace spatter {
namespace {

class ArrayPasses final : public Passes {
 public:
  ArrayPasses(const Team& team, const Job& job, const Arrays& arrays)
      : team_(team),
        region_(array_kernel_of(job).region(job.pattern.length)),
        loop_(array_loop(job.kernel->name, arrays.spec(kInputs).fields)),
        worksets_(job.worksets) {
    for (Index workset = 0; workset < job.worksets; ++workset) {
      ArrayOperands& operands = worksets_[workset];
      operands.n = job.pattern.length;
      for (int k = 0; k < arrays.spec(kOutputs).fields; ++k)
        operands.out[k] = static_cast<double*>(arrays.pointer(workset, kOutputs, k));
      for (int k = 0; k < arrays.spec(kInputs).fields; ++k)
        operands.in[k] = static_cast<const double*>(arrays.pointer(workset, kInputs, k));
    }
  }

  Choices choices() const override { return {{"plain"}}; }

  double run(const Tuning& /*tuning*/, Index workset, Index passes) override {
    const Index rows = region_.rows * region_.planes;
    // Threads split the rows, or a single long row at line boundaries.
    const Index whole = rows > 1 ? rows : region_.row_length;
    const Index part = round_up(ceil_div(whole, team_.size()), rows > 1 ? 1 : 8);
    return team_.run([&](int thread) {
      const Index begin = std::min(whole, thread * part);
      const Index end = std::min(whole, begin + part);
      for (Index pass = 0, next = workset; pass < passes;
           ++pass, next = next + 1 == std::ssize(worksets_) ? 0 : next + 1) {
        if (rows > 1) {
          each_row(worksets_[next], begin, end);
        } else {
          loop_(worksets_[next], region_.first + begin, region_.first + end);
        }
      }
    });
  }

 private:
  void each_row(const ArrayOperands& operands, Index begin, Index end) const {
    for (Index row = begin; row < end; ++row) {
      const Index start = region_.row_start(row);
      loop_(operands, start, start + region_.row_length);
    }
  }

  const Team& team_;
  GridRegion region_;
  ArrayLoop loop_;
  std::vector<ArrayOperands> worksets_;
};

const OpenmpLoops kLoops("arrays", make_passes<ArrayPasses>);

}  // namespace
}  // namespace spatter
