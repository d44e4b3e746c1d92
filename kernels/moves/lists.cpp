#include <fmt/format.h>

#include "kernels/moves/operands.hpp"
#include "text/number.hpp"

// The arrays of any kernel that goes through lists: their sizes, contents and traffic.
namespace spatter {
namespace {

void require_indices_fit(const IndexList& list, int index_bytes) {
  if (index_bytes == 8 || (list.lowest() >= INT32_MIN && list.highest() <= INT32_MAX)) return;
  throw Skip(fmt::format("the index {} does not fit in 32 bits",
                         list.lowest() < INT32_MIN ? list.lowest() : list.highest()));
}

}  // namespace

std::vector<ArraySpec> move_operands(const Job& job, const Split& widest) {
  const Pattern& pattern = job.pattern;
  const Shape& shape = pattern.shape;
  std::vector<ArraySpec> specs(kMoveOperands);
  Index source_rows = checked_multiply(pattern.length, pattern.slots());
  Index target_rows = checked_add(checked_multiply(pattern.target_length(), pattern.slots()),
                                  checked_multiply(widest.copies(pattern.count) - 1, widest.pitch));
  const auto add_side = [&](const Side& side, MoveOperand list, MoveOperand bases) {
    require_indices_fit(side.indices, shape.index_bytes);
    require_indices_fit(side.inner, shape.index_bytes);
    specs[list] = {side.indices.size(), shape.index_bytes, ArraySpec::kIndices};
    specs[kInner] = {side.inner.size(), shape.index_bytes, ArraySpec::kIndices};
    if (const Index period = bases_period(side, pattern.count); period > 1)
      specs[bases] = {period, sizeof(Index), ArraySpec::kIndices};
    return extent_of(side, pattern.count);
  };
  if (pattern.gather) source_rows = add_side(*pattern.gather, kGather, kGatherBases);
  if (pattern.scatter) target_rows = add_side(*pattern.scatter, kScatter, kScatterBases);
  if (pattern.has_one_list) specs[kScatter] = {};
  specs[kSource] = {job.kernel->has_source ? checked_multiply(source_rows, shape.width) : 0,
                    shape.element_bytes, ArraySpec::kRead, shape.fields};
  specs[kTarget] = {checked_multiply(target_rows, shape.width), shape.element_bytes,
                    ArraySpec::kWritten, shape.fields};
  if (job.adds == Adds::kPrivate) {
    const Index each = round_up(specs[kTarget].elements, 4096 / shape.element_bytes);
    specs[kPrivateCopies] = {checked_multiply(each, job.hardware.workers), shape.element_bytes,
                             ArraySpec::kRead, shape.fields};
  }
  const Index most_rows =
      checked_add(2 * pattern.elements(), checked_multiply(pattern.target_length(), pattern.count));
  checked_multiply(most_rows, shape.row_bytes() * shape.fields);
  return specs;
}

Traffic move_traffic(const Job& job, Index elements, Index line, Index cache_bytes) {
  const Pattern& pattern = job.pattern;
  const Shape& shape = pattern.shape;
  LineBytes lines = line_bytes(pattern, line);
  const auto is_reused = [&](const std::optional<Side>& side, Index bytes) {
    return side && bytes < 2 * cache_bytes &&
           returns_to_lines(*side, pattern.count, shape.row_bytes(), line);
  };
  if (!job.kernel->has_source) lines.source = 0;
  if (job.adds == Adds::kPrivate) lines.target *= 1 + job.hardware.workers;
  return {elements * shape.element_bytes, pattern.elements(), index_bytes(pattern), lines,
          is_reused(pattern.gather, lines.source) || is_reused(pattern.scatter, lines.target)};
}

void upload_list(const Job& job, const Arrays& arrays, std::size_t operand,
                 std::span<const Index> values) {
  if (arrays.spec(operand).elements == 0 || values.empty()) return;
  std::vector<std::int32_t> narrow;
  if (arrays.spec(operand).element_bytes == 4) narrow.assign(values.begin(), values.end());
  for (Index workset = 0; workset < job.worksets; ++workset) {
    arrays.memory().upload(
        arrays.at(workset, operand).part(0, std::ssize(values)),
        narrow.empty() ? static_cast<const void*>(values.data()) : narrow.data());
  }
}

void upload_sides(const Job& job, const Arrays& arrays) {
  const auto upload_side = [&](const Side& side, MoveOperand list, MoveOperand bases) {
    upload_list(job, arrays, list, side.indices.values());
    upload_list(job, arrays, kInner, side.inner.values());
    upload_list(job, arrays, bases, bases_of(side, job.pattern.count).table);
  };
  if (job.pattern.gather) upload_side(*job.pattern.gather, kGather, kGatherBases);
  if (job.pattern.scatter) upload_side(*job.pattern.scatter, kScatter, kScatterBases);
}

}  // namespace spatter
