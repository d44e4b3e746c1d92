#include "kernels/opencl/programs.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/accelerator.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::opencl {

void rethrow(const cl::Error& error) {
  if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY) {
    throw NoRoom(fmt::format("needs more memory than the device gave ({} failed with {})",
                             error.what(), error.err()));
  }
  throw std::runtime_error(
      fmt::format("{} failed with OpenCL error {}", error.what(), error.err()));
}

bool is_host_cpu(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  return (type & CL_DEVICE_TYPE_CPU) != 0 && (type & CL_DEVICE_TYPE_GPU) == 0;
}

bool has_extension(const cl::Device& device, std::string_view name) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

bool is_nvidia(const cl::Device& device) {
  return has_extension(device, "cl_nv_device_attribute_query");
}

namespace {

// Atomic adds of reals are an extension of OpenCL C 3.0, or NVIDIA's own instruction.
std::string options_for(const cl::Device& device) {
  constexpr cl_device_info kNvidiaMajor = 0x4000;
  cl_uint major = 0;
  if (is_nvidia(device)) device.getInfo(kNvidiaMajor, &major);
  const bool adds_reals = has_extension(device, "cl_ext_float_atomics") &&
                          device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 3");
  return fmt::format("-cl-std=CL{} -w -DNVIDIA_SM={} ", adds_reals ? "3.0" : "1.2", major);
}

}  // namespace

Programs::Programs(const cl::Device& device)
    : device_(device), context_(device), queue_(context_, device, CL_QUEUE_PROFILING_ENABLE) {}

Index Programs::largest_group(const cl::Kernel& kernel) const {
  return static_cast<Index>(std::min(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_),
                                     device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0]));
}

cl::Kernel& Programs::kernel(const std::vector<std::string_view>& files, const std::string& options,
                             const std::string& name) {
  auto& built = kernels_[std::string(files.back()) + options];
  if (built.empty()) {
    std::string source;
    for (const std::string_view file : files) source += source_of(file);
    cl::Program program(context_, source + "kernel void built(void) {}");  // so it is never empty
    try {
      program.build({device_}, (options_for(device_) + options).c_str());
    } catch (const cl::Error& error) {
      const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
      throw std::runtime_error(fmt::format(
          "the OpenCL kernels did not build (error {}): {}", error.err(),
          trimmed(log).empty() ? "the log is empty; is POCL_CACHE_DIR writable?" : trimmed(log)));
    }
    std::vector<cl::Kernel> all;
    program.createKernels(&all);
    for (const cl::Kernel& one : all) built[one.getInfo<CL_KERNEL_FUNCTION_NAME>()] = one;
  }
  const auto found = built.find(name);
  if (found == built.end())
    throw Skip(fmt::format("the OpenCL kernel {} does not exist for this case and compiler", name));
  return found->second;
}

void Programs::enqueue(const cl::Kernel& kernel, Index items, Index group) {
  constexpr Index kRoundGroups = 256;
  const std::vector<cl::Event> held(hold_() != nullptr && timed_.empty() ? 1 : 0, hold_);
  cl::Event event;
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange,
                              cl::NDRange(round_up(items, group > 0 ? group : kRoundGroups)),
                              group > 0 ? cl::NDRange(group) : cl::NullRange, &held, &event);
  if (is_timing_) timed_.push_back(event);
  if (std::ssize(timed_) == kMostHeldLaunches) release_hold();
}

void Programs::release_hold() {
  if (hold_() == nullptr) return;
  std::exchange(hold_, {}).setStatus(CL_COMPLETE);
  clFlush(queue_());  // not before: a flush may wait for the work, as Oclgrind's does
}

double Programs::time(const std::function<void()>& enqueue_all) {
  const bool is_gpu = !is_host_cpu(device_);
  queue_.finish();
  if (is_gpu) hold_ = cl::UserEvent(context_);
  is_timing_ = true;
  const auto stop_timing = [&] {
    is_timing_ = false;
    release_hold();
    return std::exchange(timed_, {});
  };
  try {
    enqueue_all();
  } catch (...) {
    stop_timing();
    throw;
  }
  const std::vector<cl::Event> events = stop_timing();
  cl::Event::waitForEvents(events);
  const auto seconds = [](const cl::Event& first, const cl::Event& last) {
    return 1e-9 * static_cast<double>(last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                      first.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  };
  if (is_gpu) return seconds(events.front(), events.back());
  double sum = 0;
  for (const cl::Event& event : events) sum += seconds(event, event);
  return sum;
}

}  // namespace spatter::opencl
