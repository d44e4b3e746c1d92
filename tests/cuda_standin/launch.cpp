#include "tests/cuda_standin/launch.hpp"

#include <fmt/format.h>

#include <fstream>

#include "profiler/kernel_names.hpp"
#include "profiler/ptx/warp.hpp"
#include "profiler/recorder.hpp"

namespace spatter::standin {
namespace {

constexpr double kMicrosecondsPerLaunch = 5;

class Watcher : public profiler::Recorder {
 public:
  using Recorder::Recorder;

  void on_request(const ptx::Request& request) override {
    if (!settings().log.empty()) Recorder::on_request(request);
  }
  void on_guess(const ptx::Instruction& in, ptx::Decision /*decision*/,
                ptx::Origin origin) override {
    if (origin != ptx::kUndefined) return;
    throw ptx::Fault(
        ptx::Fault::Kind::kTrap,
        fmt::format("line {} acts on a value that was never written", in.statement->line));
  }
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

void write_log(const Watcher& watcher, const ptx::Program& program, const ptx::Launch& launch,
               int device, std::size_t window_bytes) {
  profiler::Profile profile;
  watcher.summarise(profile);
  std::uint64_t sectors = 0;
  std::uint64_t loads = 0;
  for (const profiler::BufferProfile& buffer : profile.buffers) sectors += buffer.touched_regions;
  for (const profiler::AccessProfile& access : profile.accesses) {
    if (access.access == ptx::Access::kLoad) loads += access.requests;
  }
  std::ofstream(settings().log, std::ios::app)
      << fmt::format(
             R"({{"symbol": "{}", "device": {}, "sectors": {}, "load_requests": {}, "window_bytes": {}, )"
             R"("blocks": {}, "threads": {}, "events_before": {}}})",
             program.kernel->name, device, sectors, loads, window_bytes, launch.grid.volume(),
             launch.block.volume(), runtime().events_reached)
      << '\n';
}

cudaError_t error_of(ptx::Fault::Kind kind) {
  using Kind = ptx::Fault::Kind;
  if (kind == Kind::kIllegalAddress || kind == Kind::kSharedAddress) return cudaErrorIllegalAddress;
  if (kind == Kind::kMisalignedAddress) return cudaErrorMisalignedAddress;
  return kind == Kind::kTrap ? cudaErrorLaunchFailure : cudaErrorLaunchTimeout;
}

void interpret(const ptx::Program& program, const ptx::Launch& launch, int device,
               std::size_t window_bytes) {
  ptx::Device& gpu = runtime().gpus[device].device;
  Watcher watcher(gpu.memory);
  if (!settings().log.empty()) watcher.begin(program);
  try {
    const ptx::Work work = gpu.run(program, launch, watcher);
    runtime().microseconds += kMicrosecondsPerLaunch + static_cast<double>(work.warp_instructions);
    if (!settings().log.empty()) write_log(watcher, program, launch, device, window_bytes);
  } catch (const ptx::Fault& fault) {
    fmt::print(stderr, "CUDA stand-in: {}: {}\n", profiler::short_name(program.kernel->name),
               fault.what());
    runtime().lasting_error = error_of(fault.kind());
  }
}

}  // namespace

bool is_at_fault(Injected fault, const ptx::Program& program) {
  return settings().fault == fault &&
         profiler::short_name(program.kernel->name).find(settings().kernel) != std::string::npos;
}

void execute(const ptx::Program& program, const ptx::Launch& launch, int device,
             std::size_t window_bytes) {
  if (is_at_fault(Injected::kFailedLaunch, program)) {
    runtime().lasting_error = cudaErrorLaunchFailure;
  } else if (is_at_fault(Injected::kWrongIndex, program)) {
    interpret(with_wrong_index(program), launch, device, window_bytes);
  } else {
    interpret(program, launch, device, window_bytes);
  }
}

}  // namespace spatter::standin
