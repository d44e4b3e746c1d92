#include <fmt/format.h>

#include <numeric>

#include "kernels/moves/operands.hpp"
#include "kernels/opencl/buffers.hpp"
#include "kernels/opencl/dealing.hpp"
#include "patterns/traffic.hpp"

namespace spatter::opencl {
namespace {

constexpr Index kDefaultGroup = 256;
constexpr Index kLongestPlainReplay = 2048;
// When k work items add to one cell by compare-and-swap, they can make k x k / 2 attempts.
constexpr Index kMostSwapsOfACell = 8192;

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
    case Operation::kSum:
      return "SUM";
  }
  throw std::logic_error("access.cl has no name for this operation");
}

bool streams(const Tuning& tuning) { return tuning.variant.starts_with("stream"); }
bool is_coalesced(const Tuning& tuning) { return tuning.variant == "coalesced"; }
Index vec_of(const Tuning& tuning) { return std::max<Index>(tuning.vec, 1); }

class MovePasses final : public Passes {
 public:
  MovePasses(Buffers& buffers, const Job& job, const Arrays& arrays)
      : buffers_(buffers),
        programs_(buffers.programs()),
        job_(job),
        pattern_(job.pattern),
        arrays_(arrays),
        walks_(job.pattern),
        form_(kForms[form_of(job)]),
        on_host_(is_host_cpu(programs_.device())),
        by_list_(splits_list(programs_.device(), job.pattern)),
        moves_rows_(!moves_single_elements(job)) {
    if (is_atomic() && pattern_.shape.element_bytes == 8 &&
        !has_extension(programs_.device(), "cl_khr_int64_base_atomics")) {
      throw Skip("the device has no 64-bit atomics");
    }
    if (form_.operation == Operation::kAtomicAdd && !on_host_) require_bounded_adds();
  }

  Choices choices() const override {
    if (!on_host_) {
      Choices choices{{"coalesced", "plain"}, {4, 1, 2, 8, 16}, {kDefaultGroup, 64, 128, 512}};
      if (!by_list_) choices.variants.pop_back();
      return choices;
    }
    if (!by_list_) return {{"plain"}, {pattern_.length >= 8 ? 8 : 1, 4}, {1}};
    Choices choices{
        {"plain", "prefetch", "stream", "stream-prefetch"}, {8, 16}, {1024}, {1}, {2}, {128, 64}};
    if (moves_rows_) choices.vecs = {pattern_.shape.fields > 1 ? 32 : 8};
    if (moves_rows_) choices.blocks = {64};
    return choices;
  }

  void require(const Tuning& tuning) override {
    if (streams(tuning) && (pattern_.count > 1 || form_.operation != Operation::kAssign))
      throw Skip(fmt::format("the variant '{}' applies to plain stores along one long list",
                             tuning.variant));
    if (tuning.prefetches() && !(on_host_ && by_list_ && (form_.gathers || !streams(tuning))))
      throw Skip(fmt::format("the variant '{}' applies to what a CPU reads by a long list",
                             tuning.variant));
    if (!is_coalesced(tuning) && !by_list_ && !on_host_ && pattern_.length > kLongestPlainReplay) {
      throw Skip(fmt::format(
          "on a GPU the variant 'plain' replays at most {} indices, one work item to a repeat",
          kLongestPlainReplay));
    }
    const Index largest = checked([&] { return programs_.largest_group(kernel(tuning)); });
    if (tuning.block > largest)
      throw Skip(fmt::format("this kernel allows a group of at most {} on this device", largest));
  }

  double run(const Tuning& tuning, Index workset, Index passes) override {
    return checked([&] {
      const Launch launch{kernel(tuning), tuning, split(tuning), group_of(tuning)};
      return programs_.time([&] {
        for (Index pass = 0; pass < passes; ++pass) {
          for (Index repeat = 0; repeat < (by_list_ ? pattern_.count : 1); ++repeat)
            enqueue(launch, (workset + pass) % job_.worksets, repeat);
        }
      });
    });
  }

  Split split(const Tuning& tuning) const override {
    if (by_list_) return {};
    const cl::Device& device = programs_.device();
    if (!on_host_ || is_coalesced(tuning)) return coalesced_split(device, pattern_);
    return contiguous_split(pattern_, groups_on(device), group_of(tuning));
  }

 private:
  struct Launch {
    cl::Kernel& kernel;
    const Tuning& tuning;
    Split split;
    Index group;
  };

  bool is_atomic() const {
    return form_.operation == Operation::kAtomicAdd || form_.operation == Operation::kExchange;
  }

  void require_bounded_adds() const {
    try {
      checked([&] { programs_.kernel({"moves/access.cl"}, access_options(), "has_native_add"); });
    } catch (const Skip&) {
      const Index most = most_accesses_to_a_row(*pattern_.scatter, pattern_.count);
      if (most <= kMostSwapsOfACell) return;
      throw Skip(fmt::format(
          "{} adds meet in one cell, and this device adds reals by compare-and-swap, which could "
          "take minutes for more than {}",
          most, kMostSwapsOfACell));
    }
  }

  // The elements of a row that are accessed at once: up to a line on a CPU, 16 bytes on a GPU.
  Index unit_width(const Tuning& tuning) const {
    const Shape& shape = pattern_.shape;
    if (is_atomic()) return 1;
    return std::gcd(shape.width,
                    (on_host_ && !is_coalesced(tuning) ? 64 : 16) / shape.element_bytes);
  }

  Index lanes_of(const Tuning& tuning) const {
    return is_coalesced(tuning) ? lanes_across(pattern_.shape.width, unit_width(tuning)) : 1;
  }

  std::string access_options() const {
    const Shape& shape = pattern_.shape;
    const bool doubles = shape.element_bytes == 8;
    return fmt::format(
        "-DGATHERS={:d} -DSCATTERS={:d} -DNESTED={:d} -DONE_LIST={:d} -DOPERATION={} -DREAL={} "
        "-DREAL_BYTES={} -DBITS={} -DINDEX={} -DON_HOST={:d}",
        form_.gathers, form_.scatters, form_.nested, pattern_.has_one_list,
        macro_for(form_.operation), doubles ? "double" : "float", shape.element_bytes,
        doubles ? "long" : "int", shape.index_bytes == 8 ? "long" : "int", on_host_);
  }

  cl::Kernel& kernel(const Tuning& tuning) const {
    const Shape& shape = pattern_.shape;
    const std::string common = access_options();
    if (moves_rows_) {
      return programs_.kernel(
          {"moves/access.cl", "moves/rows.cl"},
          fmt::format(
              "{} -DWIDTH={} -DFIELDS={} -DBAG={} -DUNIT_WIDTH={} -DLANES={} -DIN_FLIGHT={} "
              "-DSTREAMS={:d} -DPREFETCHES={:d} -DREPLAYS={:d}",
              common, shape.width, shape.fields, shape.bag, unit_width(tuning), lanes_of(tuning),
              is_coalesced(tuning) ? std::min<Index>(vec_of(tuning), 8) : 1, streams(tuning),
              tuning.prefetches(), !by_list_),
          "rows");
    }
    std::string name = fmt::format("{}_{}", by_list_ ? "list" : "replay", tuning.variant);
    std::ranges::replace(name, '-', '_');
    return programs_.kernel({"moves/access.cl", "moves/elements.cl"},
                            fmt::format("{} -DVEC={} -DLANES={}", common, vec_of(tuning),
                                        std::min<Index>(vec_of(tuning), 8)),
                            name);
  }

  // 0 leaves the size to the runtime. A replay on a CPU needs to know it.
  Index group_of(const Tuning& tuning) const {
    if (tuning.block > 0) return tuning.block;
    if (on_host_ && !by_list_) return 1;
    return is_coalesced(tuning) ? std::min(kDefaultGroup, programs_.largest_group(kernel(tuning)))
                                : 0;
  }

  // A launch along the list makes one `repeat`; any other makes them all.
  void enqueue(const Launch& launch, Index workset, Index repeat) {
    const Tuning& tuning = launch.tuning;
    const auto start_of = [&](MoveOperand operand, int field = 0) {
      return Buffers::start_of(arrays_.at(workset, operand, field));
    };
    const auto buffer_of = [&](MoveOperand operand) -> const cl::Buffer& {
      return buffers_.buffer_of(arrays_.slot(workset, operand));
    };
    Arguments arguments(launch.kernel);
    for (const MoveOperand array : {kTarget, kSource}) {
      const Index shift = by_list_ ? walks_.start_of(array, repeat) * pattern_.shape.width : 0;
      std::vector<cl_long> starts(pattern_.shape.fields);
      for (int field = 0; field < std::ssize(starts); ++field)
        starts[field] = start_of(array, field) + shift;
      arguments.add(buffer_of(array)).add_longs(starts);
    }
    for (const MoveOperand list : {kGather, kScatter, kInner})
      arguments.add(buffer_of(list), start_of(list));
    arguments.add(pattern_.length);

    const Split& dealt = launch.split;
    if (moves_rows_ || !by_list_) {
      const auto walk_of = [&](MoveOperand array, MoveOperand table) {
        const Walk walk = walks_.walk(array);
        return cl_long4{{start_of(table), walk.period, walk.first, walk.shift}};
      };
      arguments.add(buffer_of(kGatherBases), walk_of(kSource, kGatherBases),
                    buffer_of(kScatterBases), walk_of(kTarget, kScatterBases), pattern_.count,
                    dealt.workers, dealt.chunk, dealt.sharers, dealt.pitch);
    }
    // In a replay that is not coalesced, one work item makes whole repeats.
    const Index rows = pattern_.target_length();
    const Index rows_each = by_list_ || (moves_rows_ && is_coalesced(tuning)) ? vec_of(tuning)
                            : is_coalesced(tuning)                            ? 1
                                                                              : rows;
    const Index groups = ceil_div(rows, rows_each);
    const Index lines_each = pattern_.shape.fields * ceil_div(pattern_.shape.row_bytes(), 64);
    const Index ahead = std::max<Index>(tuning.prefetch_distance / lines_each,
                                        pattern_.shape.fields > 1 ? vec_of(tuning) : 1);
    if (moves_rows_) {
      arguments.add(groups, rows_each, is_coalesced(tuning) ? 1 : rows_each,
                    is_coalesced(tuning) ? groups : 1, ahead);
    } else if (tuning.prefetches()) {
      arguments.add(ahead);
    }
    programs_.enqueue(launch.kernel, dealt.workers * groups * lanes_of(tuning), launch.group);
  }

  Buffers& buffers_;
  Programs& programs_;
  const Job& job_;
  const Pattern& pattern_;
  Arrays arrays_;
  Walks walks_;
  Form form_;
  bool on_host_;
  bool by_list_;
  bool moves_rows_;
};

const OpenclLoops kLoops("moves", make_passes<MovePasses>);

}  // namespace
}  // namespace spatter::opencl
