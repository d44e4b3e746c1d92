// The policy of `spatter_profile run`: it profiles the chosen launches of the program that the
// runtime is loaded into, and leaves the results in the run's folder.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "profiler/counts/places.hpp"
#include "profiler/counts/recorder.hpp"
#include "profiler/counts/trace.hpp"
#include "profiler/output/progress.hpp"
#include "profiler/output/run_folder.hpp"
#include "profiler/runtime/call_site.hpp"
#include "profiler/runtime/runtime.hpp"
#include "profiler/runtime/signals.hpp"
#include "profiler/source/kernel_names.hpp"
#include "text/input_error.hpp"

namespace spatter::runtime {
namespace {

using namespace profiler;

constexpr std::size_t kMostLaunchesListed = 10'000;

class Profiling : public Policy, private ptx::Observer {
 public:
  Profiling() {
    profile_.settings = request_.settings;
    memory_budget = request_.settings.memory_budget;
    step_budget = request_.settings.step_budget;
    // The budget also holds a byte beside each of the program's, and the counts.
    cards[0].memory_bytes = memory_budget / 3;
    // Before the program's statics are made, so that this runs after their destructors.
    std::atexit([] { static_cast<Profiling&>(policy()).save_under_lock(); });
  }

  std::string name_allocation(std::size_t bytes, cudaMemoryType type) override {
    if (type == cudaMemoryTypeDevice && bytes > card().memory_bytes - current_gpu().allocated) {
      say(fmt::format(
          "an allocation of {} does not fit in the device's {}, a third of --max-memory",
          format_bytes(static_cast<double>(bytes)),
          format_bytes(static_cast<double>(card().memory_bytes))));
    }
    const SourcePlace place = call_sites_.caller();
    const std::string name = place.line != 0 ? text_of(place) : "alloc";
    const std::uint64_t count = ++allocations_[name];
    return count == 1 && place.line != 0 ? name : fmt::format("{}#{}", name, count);
  }

  void admit(const ptx::Program& program) override {
    ++admitted_;
    if (!launched_at_.contains(&program)) launched_at_[&program] = call_sites_.caller();
  }

  void on_refused(const ptx::Program& program, const std::string& cause) override {
    profile_.is_complete = false;
    const std::string kernel = short_name(program.kernel->name);
    for (RefusedLaunches& earlier : profile_.refused) {
      if (earlier.kernel != kernel || earlier.cause != cause) continue;
      ++earlier.count;
      return;
    }
    const SourcePlace place = call_sites_.caller();
    profile_.refused.push_back({kernel, place, cause, 1});
    folder_.add_failure(
        {RunFailure::kFailed,
         fmt::format("a launch of {}{} was refused: {}", label_of(program.kernel->name),
                     place.line == 0 ? "" : " at " + text_of(place), cause)});
  }

  ptx::Work run(const Task& task, ptx::Device& device) override {
    if (launches_++ == 0) start(device.memory);
    task_ = &task;
    on_progress({});
    is_recording_ = owner_ == getpid() && is_chosen(task.program);
    if (is_recording_) begin_record(task);
    ptx::Work work;
    try {
      work = device.run(task.program, task.launch, *this);
    } catch (const ptx::Fault& fault) {
      end_record({});
      fail(fault);
      throw;
    }
    end_record(work);
    if (is_stopped()) end_program();
    return work;
  }

  void on_profiler_call(bool starts) override { is_in_range_ = starts; }

  void give_up(const std::string& cause) override { end_with({RunFailure::kBadInput, cause}); }

  void on_budget_spent(const ptx::Fault& fault) override {
    end_with({RunFailure::kFailed, fmt::format("{}; raise --max-memory", fault.what())});
  }

 private:
  void end_with(const RunFailure& failure) {
    const std::lock_guard lock(state().mutex);
    folder_.add_failure(failure);
    profile_.is_complete = false;
    end_program();
  }

  static void say(const std::string& text) { fmt::print(stderr, "spatter_profile: {}\n", text); }

  void start(ptx::Memory& memory) {
    if (!folder_.claim()) return;
    owner_ = getpid();
    recorder_.emplace(memory);
    if (request_.settings.keeps_trace) trace_.emplace(memory);
    save_on_signals([this] { save_under_lock(); });
  }

  bool is_stopped() const { return request_.stops && recorded_ == request_.launch_count; }

  bool is_chosen(const ptx::Program& program) {
    const auto [entry, is_new] = is_named_.try_emplace(&program);
    if (is_new) {
      const auto holds = [&](const std::string& part) {
        return name_holds(program.kernel->name, part);
      };
      entry->second = request_.kernels.empty() ||
                      std::any_of(request_.kernels.begin(), request_.kernels.end(), holds);
    }
    if (!entry->second || (request_.follows_profiler_calls && !is_in_range_)) return false;
    return candidates_++ >= request_.launch_skip && recorded_ < request_.launch_count;
  }

  void begin_record(const Task& task) {
    const ptx::Program& program = task.program;
    recorder_->begin(program, launched_at_[&program]);
    if (trace_) trace_->begin(program, launched_at_[&program]);
    if (++recorded_ > kMostLaunchesListed) return;
    profile_.launches.push_back({short_name(program.kernel->name),
                                 std::string(program.kernel->name),
                                 std::string(program.module->target),
                                 task.launch.grid,
                                 task.launch.block,
                                 task.launch.dynamic_shared_bytes,
                                 {},
                                 {},
                                 {}});
  }

  void end_record(const ptx::Work& work) {
    if (!std::exchange(is_recording_, false)) return;
    if (trace_) trace_->end();
    if (recorded_ > kMostLaunchesListed) return;
    profile_.launches.back().work = work;
    profile_.launches.back().metrics = recorder_->metrics();
  }

  // The program hears of its own faults as it would from a card. A budget is ours, and ends it.
  void fail(const ptx::Fault& fault) {
    const char* advice = "";
    if (fault.kind() == ptx::Fault::Kind::kStepBudget)
      advice = ". If it does end, raise --max-steps";
    if (fault.kind() == ptx::Fault::Kind::kMemoryBudget)
      advice = ". Choose fewer launches, or raise --max-memory";
    const std::string source =
        fault.instruction == nullptr
            ? "-"
            : text_of(place_of(task_->program, *fault.instruction, launched_at_[&task_->program])
                          .source);
    folder_.add_failure(
        {RunFailure::kFailed,
         fmt::format("launch {} of {}{}: {}{}", launches_, label_of(task_->program.kernel->name),
                     source == "-" ? "" : ", at " + source, fault.what(), advice)});
    profile_.is_complete = false;
    if (*advice != '\0') end_program();
  }

  void on_block() override {
    if (is_recording_) recorder_->on_block();
  }

  void on_request(const ptx::Request& request) override {
    if (!is_recording_) return;
    recorder_->on_request(request);
    try {
      if (trace_) trace_->add(request);
    } catch (const InputError& error) {
      folder_.add_failure({RunFailure::kBadInput,
                           fmt::format("{}, chosen by --kernel or --launch-count", error.what())});
      trace_.reset();
    }
  }

  void on_shared_request(const ptx::Request& request) override {
    if (is_recording_) recorder_->on_shared_request(request);
  }

  // The program gives all its data, so this is a clock, or shared or local memory that it never
  // set.
  void on_guess(const ptx::Instruction& instruction, ptx::Decision decision,
                ptx::Origin origin) override {
    if (!is_recording_ || !guesses_.emplace(&instruction, decision).second) return;
    profile_.assumptions.push_back(
        {place_of(task_->program, instruction, launched_at_[&task_->program]), decision,
         current_gpu().device.memory.origins().describe(origin)});
  }

  void on_print(std::string_view text) override {
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

  void on_progress(const ptx::Work& done) override {
    if (pending_signal() != 0) {
      end_record(done);
      save();
      die_of_signal();
    }
    if (const auto seconds = progress_.due()) {
      say(fmt::format(
          "launch {}, {}: {:.1f}% of its blocks after {:.0f} s", launches_,
          label_of(task_->program.kernel->name),
          100 * static_cast<double>(done.blocks) / static_cast<double>(task_->launch.grid.volume()),
          *seconds));
    }
  }

  [[noreturn]] void end_program() {
    save();
    std::fflush(nullptr);
    _exit(0);
  }

  // A thread that runs a kernel saves the profile itself, and one that has crashed never lets go.
  void save_under_lock() {
    if (owner_ != getpid()) return;
    std::unique_lock lock(state().mutex, std::defer_lock);
    while (!lock.try_lock_for(std::chrono::seconds(3)) && !has_crashed()) {
    }
    save();
  }

  void save() {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (owner_ != getpid() || std::exchange(is_saved_, true)) return;
    try {
      profile_.is_complete &= pending_signal() == 0;
      if (profile_.is_complete && !is_stopped() && admitted_ > launches_) {
        profile_.warnings.push_back(fmt::format(
            "the program ended without waiting for {} of its launches, which did not run",
            admitted_ - launches_));
      }
      recorder_->summarise(profile_);
      folder_.save(profile_, request_.program, trace_ ? &*trace_ : nullptr, launches_);
    } catch (const std::exception& error) {
      folder_.add_failure({RunFailure::kFailed, error.what()});
    }
  }

  RunFolder folder_ = RunFolder::of_environment();
  const RunRequest request_ = folder_.request();
  CallSites call_sites_;
  ProgressClock progress_;
  std::map<std::string, std::uint64_t> allocations_;
  std::map<const ptx::Program*, bool> is_named_;
  std::map<const ptx::Program*, SourcePlace> launched_at_;
  std::set<std::pair<const ptx::Instruction*, ptx::Decision>> guesses_;
  std::optional<Recorder> recorder_;
  std::optional<Trace> trace_;
  Profile profile_;
  const Task* task_ = nullptr;
  pid_t owner_ = 0;  // The process that is profiled: the first of the run to launch a kernel.
  std::uint64_t admitted_ = 0;
  std::uint64_t launches_ = 0;  // Of those, the ones that have begun.
  std::uint64_t candidates_ = 0;
  std::uint64_t recorded_ = 0;
  bool is_in_range_ = false;
  bool is_recording_ = false;
  bool is_saved_ = false;
};

}  // namespace

Policy& policy() {
  static auto* const profiling = new Profiling;
  return *profiling;
}

// What each function of the API that the runtime lacks calls.
[[noreturn]] void report_missing(const char* function) {
  give_up(fmt::format("it calls {}, which the profiler's CUDA runtime lacks", function));
}

}  // namespace spatter::runtime
