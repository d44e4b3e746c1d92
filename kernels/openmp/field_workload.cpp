#include "kernels/openmp/field_loops.hpp"
#include "kernels/openmp/team.hpp"
#include "kernels/openmp/workloads.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

class FieldWorkload final : public Workload {
 public:
  FieldWorkload(const Job& job, Resources& resources, int threads)
      : kernel_(*job.kernel->fields),
        region_(kernel_.region(job.pattern.length)),
        loop_(field_loop(kernel_, kernel_.inputs_for(job.arrays))),
        team_(resources.host.topology, threads),
        cache_bytes_(resources.host.topology.cache_bytes(team_.cpus())),
        worksets_(job.worksets) {
    const Layout layout = openmp_layout(job, threads);
    memory_ = resources.pool.take(layout.bytes(), job.pages);
    for (Index workset = 0; workset < job.worksets; ++workset) {
      FieldArrays& arrays = worksets_[workset];
      arrays.n = job.pattern.length;
      for (int k = 0; k < kernel_.outputs; ++k)
        arrays.out[k] = layout.locate<double>(memory_->data(), workset, k);
      for (int k = 0; k < kernel_.inputs_for(job.arrays); ++k) {
        auto* input = layout.locate<double>(memory_->data(), workset, kernel_.outputs + k);
        team_.split(0, region_.elements, [&](Index begin, Index end) {
          for (Index i = begin; i < end; ++i) input[i] = field_value(k, i);
        });
        arrays.in[k] = input;
      }
    }
  }

  Choices choices() const override { return {{"plain"}, {0}, {0}}; }
  void require(const Tuning& /*tuning*/) override {}

  void poison() override {
    for (const FieldArrays& arrays : worksets_) {
      team_.split(-Layout::kGuard, region_.elements + Layout::kGuard, [&](Index begin, Index end) {
        for (int k = 0; k < kernel_.outputs; ++k)
          std::fill(arrays.out[k] + begin, arrays.out[k] + end, kPoison);
      });
    }
  }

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

  Split split(const Tuning& /*tuning*/) const override { return {}; }
  TargetImage target(Index workset, std::size_t array) override {
    return TargetImage::in_place(worksets_[workset].out[array], region_.elements);
  }
  std::optional<double> huge_fraction() const override { return memory_->huge_fraction(); }
  Index cache_bytes() const override { return cache_bytes_; }

 private:
  void each_row(const FieldArrays& arrays, Index begin, Index end) const {
    for (Index row = begin; row < end; ++row) {
      const Index start = region_.row_start(row);
      loop_(arrays, start, start + region_.row_length);
    }
  }

  const FieldKernel& kernel_;
  FieldRegion region_;
  FieldLoop loop_;
  Team team_;
  Index cache_bytes_;
  std::shared_ptr<Mapping> memory_;
  std::vector<FieldArrays> worksets_;
};

}  // namespace

std::unique_ptr<Workload> prepare_fields(const Job& job, Resources& resources, int threads) {
  return std::make_unique<FieldWorkload>(job, resources, threads);
}

}  // namespace spatter
