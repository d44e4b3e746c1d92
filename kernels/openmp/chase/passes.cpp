#include <array>

#include "kernels/chase/chase.hpp"
#include "kernels/openmp/host_memory.hpp"

namespace spatter {
namespace {

struct Chains {
  const Index* next;
  const Index* starts;
  Index* ends;
};

// A few chains stay in registers, so that a step is one load and nothing else. A `Known` of 0
// stands for `count`.
template <Index Known>
void follow(const Chains& chains, Index first, Index count, Index steps) {
  std::array<Index, (Known > 0 ? Known : kMostChainsOnACore)> p;
  if constexpr (Known > 0) count = Known;
  const Index* const next = chains.next;
  for (Index k = 0; k < count; ++k)
    p[k] = chains.ends[first + k] < 0 ? chains.starts[first + k] : chains.ends[first + k];
  for (Index step = 0; step < steps; ++step) {
    for (Index k = 0; k < count; ++k) {
      Index place = next[p[k]];
      asm("" : "+r"(place));  // or a compiler may join the loads in a gather, which waits for all
      p[k] = place;
    }
  }
  for (Index k = 0; k < count; ++k) chains.ends[first + k] = p[k];
}

auto loop_for(Index chains) {
  return chains == 1   ? follow<1>
         : chains == 2 ? follow<2>
         : chains == 4 ? follow<4>
         : chains == 8 ? follow<8>
                       : follow<0>;
}

class ChasePasses final : public Passes {
 public:
  ChasePasses(const Team& team, const Job& job, const Arrays& arrays) : team_(team), chase_(job) {
    require_few_chains(chase_);
    for (Index workset = 0; workset < job.worksets; ++workset) {
      const auto array = [&](ChaseOperand operand) {
        return static_cast<Index*>(arrays.pointer(workset, operand));
      };
      worksets_.push_back({array(kNext), array(kStarts), array(kEnds)});
    }
  }

  Choices choices() const override { return {{"plain"}}; }

  double run(const Tuning& /*tuning*/, Index workset, Index passes) override {
    const auto loop = loop_for(chase_.chains_each);
    return team_.run([&](int thread) {
      for (Index pass = 0; pass < passes; ++pass) {
        for (Index worker = thread; worker < chase_.workers; worker += team_.size()) {
          loop(worksets_[(workset + pass) % std::ssize(worksets_)], worker * chase_.chains_each,
               chase_.chains_each, chase_.steps);
        }
      }
    });
  }

 private:
  const Team& team_;
  Chase chase_;
  std::vector<Chains> worksets_;
};

const OpenmpLoops kLoops("chase", make_passes<ChasePasses>);

}  // namespace
}  // namespace spatter
