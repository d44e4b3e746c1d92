#include "kernels/moves/operands.hpp"

#include <bit>

namespace spatter {
namespace {

Operation operation_of(const Job& job, bool one_worker) {
  switch (job.kernel->effect) {
    case Effect::kAssigns:
      return Operation::kAssign;
    case Effect::kExchanges:
      return Operation::kExchange;
    case Effect::kAdds:
      return job.several_writers && !one_worker && job.adds == Adds::kAtomic ? Operation::kAtomicAdd
                                                                             : Operation::kAdd;
    case Effect::kSums:
      break;
  }
  throw std::logic_error("no move has this kernel's effect");
}

std::uint64_t bits_of(double value, int element_bytes) {
  return element_bytes == 8 ? std::bit_cast<std::uint64_t>(value)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

}  // namespace

std::size_t form_of(const Job& job, bool one_worker) {
  const Sides sides = job.kernel->sides;
  const Operation operation = operation_of(job, one_worker);
  for (std::size_t row = 0; row < kForms.size(); ++row) {
    const Form& form = kForms[row];
    if (form.gathers == sides.gathers && form.scatters == sides.scatters &&
        form.nested == sides.nested && form.operation == operation &&
        form.counts != job.kernel->has_source) {
      return row;
    }
  }
  throw std::logic_error(std::string(job.kernel->name) + " has no row in kForms");
}

std::size_t batch_number(Index vec) {
  return std::countr_zero(static_cast<std::uint64_t>(std::clamp<Index>(vec, 1, kBatches.back())));
}

bool moves_single_elements(const Job& job) {
  return job.pattern.shape.is_one_element() && job.kernel->has_source;
}

// Periods are primes, so that an index that is wrong by a chunk, a page or 4 GiB still shows.
Fill whole_numbers(int element_bytes, int bits, Index phase) {
  constexpr std::array<Index, kMostWholeBits + 1> kPrimeBelow = {1,  2,   3,   7,   13,  31,
                                                                 61, 127, 251, 509, 1021};
  const double least = 1 << bits;
  return {bits_of(least, element_bytes),
          bits_of(least + 1, element_bytes) - bits_of(least, element_bytes), kPrimeBelow[bits],
          phase};
}

int spare_bits(int element_bytes, Index terms) {
  const Index exact = Index{1} << (element_bytes == 8 ? 53 : 24);
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(exact / terms))) - 1;
}

Fill source_values(const Job& job, int field) {
  const int bytes = job.pattern.shape.element_bytes;
  if (!job.kernel->has_source) return whole_numbers(bytes, 0, 0);
  if (job.kernel->effect == Effect::kAdds) {
    const int spare = spare_bits(bytes, CheckedPasses::kMost * job.most_terms);
    return whole_numbers(bytes, std::clamp(spare - 1, 0, kMostWholeBits), Index{field} * 37);
  }
  // One positive, normal number after another.
  if (bytes == 8) return {bits_of(1, 8), 1, 0, Index{field} << 48};
  return {bits_of(0x1p-126, 4), 1, 2'013'265'921, field * Index{60'000'011}};
}

Walks::Walks(const Pattern& pattern) : pattern_(pattern) {
  if (pattern.gather) bases_[kSource] = bases_of(*pattern.gather, pattern.count);
  if (pattern.scatter) bases_[kTarget] = bases_of(*pattern.scatter, pattern.count);
}

Index Walks::start_of(MoveOperand array, Index repeat) const {
  return is_dense(array) ? repeat % pattern_.wrap * dense_length(array) : bases_[array].at(repeat);
}

Walk Walks::walk(MoveOperand array) const {
  if (is_dense(array)) return {nullptr, pattern_.slots(), 0, dense_length(array)};
  const Bases& own = bases_[array];
  const Index period = std::ssize(own.table);
  return {nullptr, period, period == 1 ? own.table[0] : 0, own.shift};
}

Walk Walks::walk(MoveOperand array, const Arrays& arrays, Index workset) const {
  Walk result = walk(array);
  result.table = static_cast<const Index*>(
      arrays.pointer(workset, array == kSource ? kGatherBases : kScatterBases));
  return result;
}

Operands operands_of(const Job& job, const Arrays& arrays, Index workset) {
  Operands operands{job.pattern.shape,
                    arrays.pointer(workset, kGather),
                    arrays.pointer(workset, job.pattern.has_one_list ? kGather : kScatter),
                    arrays.pointer(workset, kInner),
                    {},
                    {}};
  for (int field = 0; field < operands.shape.fields; ++field) {
    operands.target[field] = arrays.pointer(workset, kTarget, field);
    operands.source[field] = arrays.pointer(workset, kSource, field);
  }
  return operands;
}

}  // namespace spatter
