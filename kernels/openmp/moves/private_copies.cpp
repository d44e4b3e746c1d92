#include "kernels/openmp/moves/private_copies.hpp"

#include "text/number.hpp"

namespace spatter {
namespace {

// A block at a time, so that the target stays in the L1 while the copies pass through.
template <class T>
void drain(void* target, void* copies, Index threads, Index pitch, Index begin, Index end) {
  constexpr Index kBlock = 256 / sizeof(T);
  T* __restrict const sums = static_cast<T*>(target);
  for (Index block = begin; block < end; block += kBlock) {
    const Index stop = std::min(end, block + kBlock);
    for (Index thread = 0; thread < threads; ++thread) {
      T* __restrict const copy = static_cast<T*>(copies) + thread * pitch;
#pragma omp simd
      for (Index i = block; i < stop; ++i) {
        sums[i] += copy[i];
        copy[i] = 0;
      }
    }
  }
}

}  // namespace

PrivateCopies::PrivateCopies(const Job& job, const Arrays& arrays)
    : threads_(job.hardware.workers),
      elements_(arrays.spec(kTarget).elements),
      pitch_(arrays.spec(kPrivateCopies).elements / threads_) {
  for (Index workset = 0; workset < job.worksets; ++workset) {
    for (Index thread = 0; thread < threads_; ++thread) {
      Operands& own = operands_.emplace_back(operands_of(job, arrays, workset));
      for (int field = 0; field < own.shape.fields; ++field) {
        own.target[field] = static_cast<char*>(arrays.pointer(workset, kPrivateCopies, field)) +
                            thread * pitch_ * own.shape.element_bytes;
      }
    }
  }
}

void PrivateCopies::reduce(Index workset, int thread, const Operands& shared) const {
  const Shape& shape = shared.shape;
  const Index part = round_up(ceil_div(elements_, threads_), 64 / shape.element_bytes);
  const auto sum = shape.element_bytes == 8 ? drain<double> : drain<float>;
#pragma omp barrier
  for (int field = 0; field < shape.fields; ++field) {
    sum(shared.target[field], of(workset, 0).target[field], threads_, pitch_, thread * part,
        std::min(elements_, (thread + 1) * part));
  }
#pragma omp barrier
}

}  // namespace spatter
