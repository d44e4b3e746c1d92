#include "kernels/opencl/moves/list_passes.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/opencl/dealing.hpp"

namespace spatter::opencl {
namespace {

constexpr Index kLongestPlainReplay = 2048;

const char* macro_for(Operation operation) {
  switch (operation) {
    case Operation::kAssign:
      return "ASSIGN";
    case Operation::kAdd:
      return "ADD";
    case Operation::kAtomicAdd:
      return "ATOMIC_ADD";
    case Operation::kExchange:
      return "EXCHANGE";
  }
  throw std::logic_error("access.cl has no name for this operation");
}

}  // namespace

ListPasses::ListPasses(Buffers& buffers, const Job& job, const Arrays& arrays)
    : programs_(buffers.programs()),
      job_(job),
      pattern_(job.pattern),
      on_host_(is_host_cpu(programs_.device())),
      by_list_(splits_list(programs_.device(), job.pattern)),
      buffers_(buffers),
      arrays_(arrays),
      walks_(job.pattern) {}

double ListPasses::run(const Tuning& tuning, Index workset, Index passes) {
  return checked([&] {
    const Enqueue enqueue = prepare(tuning);
    return programs_.time([&] {
      for (Index pass = 0; pass < passes; ++pass) {
        for (Index repeat = 0; repeat < (by_list_ ? pattern_.count : 1); ++repeat)
          enqueue((workset + pass) % job_.worksets, repeat);
      }
    });
  });
}

Split ListPasses::split(const Tuning& tuning) const {
  if (by_list_) return {};
  const cl::Device& device = programs_.device();
  if (!on_host_ || is_coalesced(tuning)) return coalesced_split(device, pattern_);
  return contiguous_split(pattern_, groups_on(device), group_of(tuning));
}

void ListPasses::require_launchable(const Tuning& tuning) const {
  if (tuning.streams() && (pattern_.count > 1 || job_.kernel->effect != Effect::kAssigns))
    throw Skip(fmt::format("the variant '{}' applies to plain stores along one long list",
                           tuning.variant));
  if (tuning.prefetches() && !(on_host_ && by_list_ && (pattern_.gather || !tuning.streams())))
    throw Skip(
        fmt::format("the variant '{}' applies to what a CPU reads by a long list", tuning.variant));
  if (!is_coalesced(tuning) && !by_list_ && !on_host_ && pattern_.length > kLongestPlainReplay) {
    throw Skip(fmt::format(
        "on a GPU the variant 'plain' replays at most {} indices, one work item to a repeat",
        kLongestPlainReplay));
  }
  const Index largest = checked([&] { return largest_group(tuning); });
  if (tuning.block > largest)
    throw Skip(fmt::format("this kernel allows a group of at most {} on this device", largest));
}

Index ListPasses::group_of(const Tuning& tuning) const {
  if (tuning.block > 0) return tuning.block;
  if (on_host_ && !by_list_) return 1;
  return is_coalesced(tuning) ? std::min(kDefaultGroup, largest_group(tuning)) : 0;
}

Index ListPasses::unit_width(const Tuning& tuning, Operation operation) const {
  const Shape& shape = pattern_.shape;
  if (is_atomic(operation)) return 1;
  return std::gcd(shape.width, (on_host_ && !is_coalesced(tuning) ? 64 : 16) / shape.element_bytes);
}

Index ListPasses::lanes_of(const Tuning& tuning, Operation operation) const {
  return is_coalesced(tuning) ? lanes_across(pattern_.shape.width, unit_width(tuning, operation))
                              : 1;
}

Index ListPasses::accesses_ahead(const Tuning& tuning) const {
  if (tuning.prefetch_level == Tuning::kNoHints) return 0;
  const Index lines_each = pattern_.shape.fields * ceil_div(pattern_.shape.row_bytes(), 64);
  return std::max<Index>(tuning.prefetch_distance / lines_each,
                         pattern_.shape.fields > 1 ? vec_of(tuning) : 1);
}

std::string ListPasses::access_options(const Form& form) const {
  const Shape& shape = pattern_.shape;
  const bool doubles = shape.element_bytes == 8;
  return fmt::format(
      "-DGATHERS={:d} -DSCATTERS={:d} -DNESTED={:d} -DONE_LIST={:d} -DOPERATION={} -DREAL={} "
      "-DREAL_BYTES={} -DBITS={} -DINDEX={} -DON_HOST={:d}",
      form.gathers, form.scatters, form.nested, pattern_.has_one_list, macro_for(form.operation),
      doubles ? "double" : "float", shape.element_bytes, doubles ? "long" : "int",
      shape.index_bytes == 8 ? "long" : "int", on_host_);
}

std::string ListPasses::unit_options(const Form& form, const Tuning& tuning) const {
  return fmt::format(
      "{} -DWIDTH={} -DFIELDS={} -DUNIT_WIDTH={} -DLANES={} -DSTREAMS={:d} -DPREFETCHES={:d} "
      "-DREPLAYS={:d}",
      access_options(form), pattern_.shape.width, pattern_.shape.fields,
      unit_width(tuning, form.operation), lanes_of(tuning, form.operation), tuning.streams(),
      tuning.prefetches() && tuning.prefetch_level != Tuning::kNoHints, !by_list_);
}

void ListPasses::add_array(Arguments& arguments, Index workset, std::size_t operand) const {
  const Region array = arrays_.at(workset, operand);
  arguments.add(buffers_.buffer_of(array), Buffers::start_of(array));
}

void ListPasses::add_lists(Arguments& arguments, Index workset, Index repeat) const {
  for (const MoveOperand array : {kTarget, kSource}) {
    const Index shift = by_list_ ? walks_.start_of(array, repeat) * pattern_.shape.width : 0;
    std::vector<cl_long> starts(pattern_.shape.fields);
    for (int field = 0; field < std::ssize(starts); ++field)
      starts[field] = Buffers::start_of(arrays_.at(workset, array, field)) + shift;
    arguments.add(buffers_.buffer_of(arrays_.slot(workset, array))).add_longs(starts);
  }
  for (const MoveOperand list : {kGather, kScatter, kInner}) add_array(arguments, workset, list);
  arguments.add(pattern_.length);
}

void ListPasses::add_repeats(Arguments& arguments, Index workset, const Split& dealt) const {
  for (const MoveOperand array : {kSource, kTarget}) {
    const Region table = arrays_.at(workset, array == kSource ? kGatherBases : kScatterBases);
    const Walk walk = walks_.walk(array);
    arguments.add(buffers_.buffer_of(table),
                  cl_long4{{Buffers::start_of(table), walk.period, walk.first, walk.shift}});
  }
  arguments.add(pattern_.count, dealt.workers, dealt.chunk, dealt.sharers, dealt.pitch);
}

}  // namespace spatter::opencl
