#include "kernels/opencl/opencl_workload.hpp"

#include <fmt/format.h>

#include "kernels/accelerator.hpp"
#include "kernels/sparse_workload.hpp"
#include "patterns/number.hpp"

namespace spatter::opencl {
namespace {

constexpr Index kDefaultGroup = 256;
constexpr Index kLongestPlainReplay = 2048;

// A CPU runs the items of a group one after another, so they can share a dense target.
Index groups_on(const cl::Device& device) {
  return 8 * Index{device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()};
}

Split contiguous_split(const Pattern& pattern, Index groups, Index group) {
  const Index chunk = ceil_div(pattern.count, groups * group);
  return {ceil_div(pattern.count, chunk), chunk, group,
          round_up(pattern.length * pattern.slots(), 512)};
}

Split coalesced_split(const cl::Device& device, const Pattern& pattern) {
  return interleaved_split(pattern, (is_host_cpu(device) ? 32 : 256) * groups_on(device));
}

// With few repeats of a long list, the list is split instead, one launch for each repeat.
bool splits_list(const cl::Device& device, const Pattern& pattern) {
  return pattern.count == 1 ||
         (is_host_cpu(device) && pattern.count < 4 * groups_on(device) && pattern.length >= 4096);
}

class OpenclWorkload final : public SparseWorkload, TargetFetcher {
 public:
  OpenclWorkload(Programs& programs, const Device& device, const Job& job, PagePool& pool)
      : SparseWorkload(job, layout_on(programs.device(), job)),
        programs_(programs),
        device_(device),
        by_list_(splits_list(programs.device(), job.pattern)) {
    // A CPU device works in our own pages, so that pages and placement mean what they do on OpenMP.
    if (device.is_host) host_memory_ = pool.take(layout().bytes(), job.pages);
    for (Index workset = 0; workset < job.worksets; ++workset) {
      for (std::size_t array = 0; array < layout().arrays(); ++array)
        slots_.push_back(make_slot(workset, array));
    }
    load();
    programs_.queue().finish();
  }
  ~OpenclWorkload() override { clFinish(programs_.queue()()); }

  Choices choices() const override {
    if (!device_.is_host) {
      Choices choices{{"coalesced", "plain"}, {4, 1, 2, 8, 16}, {kDefaultGroup, 64, 128, 512}};
      if (!by_list_) choices.variants.pop_back();
      return choices;
    }
    if (!by_list_) return {{"plain"}, {job().pattern.length >= 8 ? 8 : 1, 4}, {1}};
    return {{"plain", "stream"}, {8, 16}, {1024}};
  }

  void require(const Tuning& tuning) override {
    if (tuning.variant == "stream" &&
        (job().pattern.count > 1 || form().operation != Operation::kAssign)) {
      throw Skip("the variant 'stream' applies to plain stores along one long list");
    }
    if (tuning.variant == "plain" && !by_list_ && !device_.is_host &&
        job().pattern.length > kLongestPlainReplay) {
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
      std::vector<cl::Event> events;
      for (Index pass = 0; pass < passes; ++pass)
        enqueue_pass(tuning, (workset + pass) % job().worksets, events);
      cl::Event::waitForEvents(events);
      cl_ulong nanoseconds = 0;
      for (const cl::Event& event : events) {
        nanoseconds += event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                       event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      }
      return static_cast<double>(nanoseconds) * 1e-9;
    });
  }

  Split split(const Tuning& tuning) const override {
    if (by_list_) return {};
    const cl::Device& device = programs_.device();
    if (!device_.is_host || tuning.variant == "coalesced")
      return coalesced_split(device, job().pattern);
    return contiguous_split(job().pattern, groups_on(device), group_of(tuning));
  }

  TargetImage target(Index workset, std::size_t array) override {
    fetched_ = slot(workset, array);
    fetched_.start -= Layout::kGuard;
    return checked([&] {
      if (!host_memory_) return fetch(job(), layout().elements(array));
      // Mapping is what makes the device's writes visible in a buffer's host memory.
      const auto& queue = programs_.queue();
      queue.enqueueUnmapMemObject(fetched_.buffer,
                                  queue.enqueueMapBuffer(fetched_.buffer, CL_TRUE, CL_MAP_READ, 0,
                                                         layout().slot_bytes(array)));
      queue.finish();
      return TargetImage::in_place(layout().locate<double>(host_memory_->data(), workset, array),
                                   layout().elements(array));
    });
  }

  std::optional<double> huge_fraction() const override {
    return host_memory_ ? std::optional(host_memory_->huge_fraction()) : std::nullopt;
  }
  Index cache_bytes() const override { return device_.cache_bytes; }

 private:
  struct Slot {
    cl::Buffer buffer;  // null for an array that the kernel does not have
    cl_long start = 0;  // in elements
  };

  Slot make_slot(Index workset, std::size_t array) const {
    const auto bytes = static_cast<std::size_t>(layout().slot_bytes(array));
    if (bytes == 0) return {};
    char* const host = host_memory_ ? static_cast<char*>(host_memory_->data()) +
                                          layout().slot_start(workset, array)
                                    : nullptr;
    return {
        cl::Buffer(programs_.context(),
                   CL_MEM_READ_WRITE | (host != nullptr ? CL_MEM_USE_HOST_PTR : 0), bytes, host),
        layout().offset_in_slot(array, reinterpret_cast<std::uintptr_t>(host)) / 8};
  }

  const Slot& slot(Index workset, std::size_t array) const {
    return slots_[workset * layout().arrays() + array];
  }

  cl::Kernel& kernel(const Tuning& tuning) const {
    return programs_.move((by_list_ ? "list_" : "replay_") + tuning.variant, form_of(job()),
                          std::max(tuning.vec, 1));
  }

  // 0 leaves the size to the runtime. A replay on a CPU needs to know it.
  Index group_of(const Tuning& tuning) const {
    if (tuning.block > 0) return tuning.block;
    if (device_.is_host && !by_list_) return 1;
    return tuning.variant == "coalesced"
               ? std::min(kDefaultGroup, programs_.largest_group(kernel(tuning)))
               : 0;
  }

  template <class... Arguments>
  static void set_arguments(cl::Kernel& kernel, cl_uint first, const Arguments&... arguments) {
    (kernel.setArg(first++, arguments), ...);
  }

  cl::Event enqueue(const cl::Kernel& kernel, Index items, Index group) const {
    cl::Event event;
    programs_.queue().enqueueNDRangeKernel(
        kernel, cl::NullRange, cl::NDRange(round_up(items, group > 0 ? group : kDefaultGroup)),
        group > 0 ? cl::NDRange(group) : cl::NullRange, nullptr, &event);
    return event;
  }

  void enqueue_pass(const Tuning& tuning, Index workset, std::vector<cl::Event>& events) {
    constexpr cl_uint kTargetStart = 1, kSourceStart = 3, kLength = 10;
    const Pattern& pattern = job().pattern;
    cl::Kernel& moves = kernel(tuning);
    cl_uint position = 0;
    for (const Array array : {kTarget, kSource, kGather, kScatter, kInner}) {
      set_arguments(moves, position, slot(workset, array).buffer, slot(workset, array).start);
      position += 2;
    }
    moves.setArg(kLength, cl_long{pattern.length});
    for (Index repeat = 0; by_list_ && repeat < pattern.count; ++repeat) {
      moves.setArg(kTargetStart, cl_long{slot(workset, kTarget).start + start_of(kTarget, repeat)});
      moves.setArg(kSourceStart, cl_long{slot(workset, kSource).start + start_of(kSource, repeat)});
      events.push_back(
          enqueue(moves, ceil_div(pattern.length, std::max(tuning.vec, 1)), group_of(tuning)));
    }
    if (by_list_) return;

    const auto walk_of = [&](Array array, Array table) {
      const Walk own = walk(array, nullptr);
      return cl_long4{{slot(workset, table).start, own.period, own.first, own.shift}};
    };
    const Split dealt = split(tuning);
    set_arguments(moves, kLength + 1, slot(workset, kGatherBases).buffer,
                  walk_of(kSource, kGatherBases), slot(workset, kScatterBases).buffer,
                  walk_of(kTarget, kScatterBases), pattern.count, dealt.workers, dealt.chunk,
                  dealt.sharers, dealt.pitch);
    events.push_back(enqueue(moves,
                             dealt.workers * (tuning.variant == "coalesced" ? pattern.length : 1),
                             group_of(tuning)));
  }

  template <class... Arguments>
  void enqueue_support(const char* name, Index items, const Arguments&... arguments) {
    cl::Kernel& support = programs_.support(name);
    set_arguments(support, 0, arguments...);
    enqueue(support, items,
            std::min(device_.is_host ? 4096 : kDefaultGroup, programs_.largest_group(support)));
  }

  void fill(Index workset, Array array, const Fill& values) override {
    checked([&] {
      enqueue_support("fill", values.end - values.begin, slot(workset, array).buffer,
                      slot(workset, array).start, values.begin, values.end, values.first,
                      values.step, values.period);
    });
  }

  void upload(Index workset, Array array, std::span<const Index> values) override {
    programs_.queue().enqueueWriteBuffer(slot(workset, array).buffer, CL_TRUE,
                                         8 * slot(workset, array).start, values.size_bytes(),
                                         values.data());
  }

  void download(std::span<double> cells) override {
    programs_.queue().enqueueReadBuffer(fetched_.buffer, CL_TRUE, 8 * fetched_.start,
                                        cells.size_bytes(), cells.data());
  }

  void mark(Index cells, std::span<std::uint64_t> words) override {
    marks_ = cl::Buffer(programs_.context(), CL_MEM_READ_WRITE, words.size_bytes());
    enqueue_support("mark", std::ssize(words), fetched_.buffer, fetched_.start, cells, marks_);
    programs_.queue().enqueueReadBuffer(marks_, CL_TRUE, 0, words.size_bytes(), words.data());
  }

  void pack(Index words, std::span<const Index> group_starts, std::span<double> values) override {
    const cl::Buffer starts(programs_.context(), CL_MEM_READ_ONLY, group_starts.size_bytes());
    const cl::Buffer packed(programs_.context(), CL_MEM_WRITE_ONLY, values.size_bytes());
    programs_.queue().enqueueWriteBuffer(starts, CL_TRUE, 0, group_starts.size_bytes(),
                                         group_starts.data());
    enqueue_support("pack", std::ssize(group_starts), fetched_.buffer, fetched_.start, marks_,
                    words, starts, TargetImage::kWordsPerGroup, packed);
    programs_.queue().enqueueReadBuffer(packed, CL_TRUE, 0, values.size_bytes(), values.data());
  }

  Programs& programs_;
  const Device& device_;
  bool by_list_;
  std::shared_ptr<Mapping> host_memory_;
  std::vector<Slot> slots_;
  Slot fetched_;
  cl::Buffer marks_;
};

}  // namespace

Layout layout_on(const cl::Device& device, const Job& job) {
  const Pattern& pattern = job.pattern;
  if (splits_list(device, pattern)) return layout_of(job, {});
  const Split coalesced = coalesced_split(device, pattern);
  // Whatever the group's size, a contiguous split has at most one copy for each group.
  const Split contiguous{.workers = groups_on(device),
                         .pitch = contiguous_split(pattern, 1, 1).pitch};
  const auto size = [&](const Split& split) {
    return static_cast<double>(split.copies(pattern.count) - 1) * static_cast<double>(split.pitch);
  };
  return layout_of(
      job, is_host_cpu(device) && size(contiguous) > size(coalesced) ? contiguous : coalesced);
}

std::unique_ptr<Workload> prepare_on(Programs& programs, const Device& device, const Job& job,
                                     PagePool& pool) {
  return checked([&] { return std::make_unique<OpenclWorkload>(programs, device, job, pool); });
}

}  // namespace spatter::opencl
