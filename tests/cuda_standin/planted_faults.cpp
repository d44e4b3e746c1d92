// The stand-in runtime as the CUDA backend's tests use it: exacting, on a small card, and with the
// faults and the log that the environment asks for. A call that it lacks fails to link.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "profiler/counts/recorder.hpp"
#include "profiler/ptx/warp.hpp"
#include "profiler/runtime/runtime.hpp"
#include "profiler/source/kernel_names.hpp"

namespace spatter::runtime {
namespace {

// The values of CUDA_STANDIN_FAULT.
constexpr std::string_view kFaults[] = {
    "",
    "no-driver",
    "old-driver",
    "no-device",
    "two-devices",
    "twin-devices",  // Two of one model.
    "no-l2-persistence",
    "unseen-release",  // A kernel reads 0 from global memory, as the hold does under a profiler.
    "out-of-memory",   // An allocation of 4 KiB or more fails, though cudaMemGetInfo shows room.
    "refused-launch",  // The launch itself returns an error.
    "failed-launch",   // The error comes at the next wait, and never goes away.
    "wrong-index"};    // In each launch, one thread gets its neighbour's 64-bit integer.

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class Watcher : public profiler::Recorder {
 public:
  Watcher(ptx::Memory& memory, bool records) : Recorder(memory), records_(records) {}

  void on_request(const ptx::Request& request) override {
    if (records_) Recorder::on_request(request);
  }
  void on_shared_request(const ptx::Request& /*request*/) override {}
  void on_guess(const ptx::Instruction& in, ptx::Decision /*decision*/,
                ptx::Origin origin) override {
    if (origin != ptx::kUndefined) return;
    throw ptx::Fault(
        ptx::Fault::Kind::kTrap,
        fmt::format("line {} acts on a value that was never written", in.statement->line));
  }

 private:
  bool records_;
};

struct Planting {
  ptx::Handler load = nullptr;
  bool done = false;
} planting;

// A neighbour's index is in bounds, so only a check of the result can find it.
void load_wrongly(const ptx::Instruction& in, ptx::Warp& warp, ptx::Mask lanes) {
  planting.load(in, warp, lanes);
  ptx::Lanes& values = warp.target(in).values;
  if (planting.done || (lanes & 3) != 3 || values[0] == values[1]) return;
  values[0] = values[1];
  planting.done = true;
}

ptx::Program with_wrong_index(ptx::Program program) {
  planting.done = false;
  for (ptx::Instruction& in : program.code) {
    if (in.flow == ptx::Instruction::Flow::kLoad && in.space == ptx::Space::kGlobal &&
        in.type.bytes == 8 && !in.type.is_real()) {
      planting.load = std::exchange(in.run, load_wrongly);
    }
  }
  return program;
}

ptx::Program with_loads_of_zero(ptx::Program program) {
  for (ptx::Instruction& in : program.code) {
    if (in.flow != ptx::Instruction::Flow::kLoad || in.space != ptx::Space::kGlobal) continue;
    planting.load = std::exchange(in.run, [](const auto& load, ptx::Warp& warp, ptx::Mask lanes) {
      planting.load(load, warp, lanes);
      warp.target(load).values[0] = 0;
    });
  }
  return program;
}

class Testing : public Policy {
 public:
  Testing() {
    if (std::count(std::begin(kFaults), std::end(kFaults), fault_) == 0)
      Testing::give_up("CUDA_STANDIN_FAULT names no fault: " + fault_);
    is_exacting = true;
    if (fault_ == "no-driver") driver_version = 0;
    if (fault_ == "old-driver") driver_version -= 1000;
    if (driver_version < CUDART_VERSION) standing_error = cudaErrorInsufficientDriver;
    if (fault_ == "no-device") standing_error = cudaErrorNoDevice;

    // Small, so that tests are quick and reach the limits.
    const std::string model = variable("CUDA_STANDIN_CARD");
    if (model.empty()) cards = {{"", 90, 2, 64 << 10, 48 << 10, 1 << 20, 128 << 20}};
    if (!model.empty() && model != "h100")
      Testing::give_up("CUDA_STANDIN_CARD names no card: " + model);
    cards[0].name = "PTX interpreter A (no GPU)";
    if (fault_ == "no-l2-persistence") cards[0].architecture = 75;
    if (fault_.ends_with("-devices")) cards.push_back(cards[0]);
    if (fault_ == "two-devices") cards[1].name = "PTX interpreter B (no GPU)";
  }

  std::string name_allocation(std::size_t bytes, cudaMemoryType type) override {
    require(fault_ != "out-of-memory" || bytes < 4096 || type != cudaMemoryTypeDevice,
            cudaErrorMemoryAllocation);
    return "an allocation";
  }

  void admit(const ptx::Program& program) override {
    require(!is_at_fault("refused-launch", program), cudaErrorLaunchOutOfResources);
  }

  ptx::Work run(const Task& task, ptx::Device& device) override {
    if (is_at_fault("failed-launch", task.program))
      throw ptx::Fault(ptx::Fault::Kind::kTrap, "planted");
    if (is_at_fault("wrong-index", task.program))
      return interpret(with_wrong_index(task.program), task, device);
    if (is_at_fault("unseen-release", task.program))
      return interpret(with_loads_of_zero(task.program), task, device);
    return interpret(task.program, task, device);
  }

  void give_up(const std::string& cause) override {
    fmt::print(stderr, "CUDA stand-in: {}\n", cause);
    std::abort();
  }

 private:
  bool is_at_fault(std::string_view fault, const ptx::Program& program) const {
    return fault_ == fault &&
           profiler::short_name(program.kernel->name).find(kernel_) != std::string::npos;
  }

  ptx::Work interpret(const ptx::Program& program, const Task& task, ptx::Device& device) const {
    Watcher watcher(device.memory, !log_.empty());
    if (!log_.empty()) watcher.begin(program);
    try {
      const ptx::Work work = device.run(program, task.launch, watcher);
      if (!log_.empty()) write_log(watcher, task);
      return work;
    } catch (const ptx::Fault& fault) {
      fmt::print(stderr, "CUDA stand-in: {}: {}\n", profiler::short_name(program.kernel->name),
                 fault.what());
      throw;
    }
  }

  void write_log(const Watcher& watcher, const Task& task) const {
    profiler::Profile profile;
    watcher.summarise(profile);
    std::uint64_t sectors = 0;
    for (const profiler::BufferProfile& buffer : profile.buffers) sectors += buffer.touched_regions;
    std::ofstream(log_, std::ios::app) << fmt::format(
        R"({{"symbol": "{}", "device": {}, "sectors": {}, "load_requests": {}, )"
        R"("window_bytes": {}, "blocks": {}, "threads": {}, "events_before": {}}})"
        "\n",
        task.program.kernel->name, task.device, sectors, profile.metrics.global.loads.requests,
        task.window_bytes, task.launch.grid.volume(), task.launch.block.volume(),
        state().events_reached);
  }

  std::string fault_ = variable("CUDA_STANDIN_FAULT");
  std::string kernel_ = variable("CUDA_STANDIN_KERNEL");  // Part of the names of those at fault.
  std::string log_ = variable("CUDA_STANDIN_LOG");
};

}  // namespace

Policy& policy() {
  static auto* const testing = new Testing;
  return *testing;
}

}  // namespace spatter::runtime
