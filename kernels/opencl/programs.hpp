#pragma once

#include <CL/opencl.hpp>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "patterns/index_list.hpp"

namespace spatter::opencl {

/// The text of a .cl file, by its path from kernels/opencl/.
const char* source_of(std::string_view file);

[[noreturn]] void rethrow(const cl::Error& error);

/// Calls `action`, and turns an OpenCL error into NoRoom or a message with its code.
template <class Action>
decltype(auto) checked(const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    rethrow(error);
  }
}

/// Whether the device is the host's own CPU. Simulators claim every type at once.
bool is_host_cpu(const cl::Device& device);
bool has_extension(const cl::Device& device, std::string_view name);
bool is_nvidia(const cl::Device& device);

/// Sets a kernel's arguments in order.
class Arguments {
 public:
  explicit Arguments(cl::Kernel& kernel) : kernel_(kernel) {}

  template <class... Values>
  Arguments& add(const Values&... values) {
    (kernel_.setArg(next_++, values), ...);
    return *this;
  }
  /// A structure of longs.
  Arguments& add_longs(const std::vector<cl_long>& values) {
    kernel_.setArg(next_++, values.size() * sizeof(cl_long), values.data());
    return *this;
  }

 private:
  cl::Kernel& kernel_;
  cl_uint next_ = 0;
};

/// One device's queue, and its programs, each built when it is first needed.
class Programs {
 public:
  explicit Programs(const cl::Device& device);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }

  /// A kernel of the program that these files make. Throws Skip if this compiler cannot have it,
  /// and std::runtime_error with the build log.
  cl::Kernel& kernel(const std::vector<std::string_view>& files, const std::string& options,
                     const std::string& name);
  Index largest_group(const cl::Kernel& kernel) const;

  /// A `group` of 0 is left to the runtime.
  void enqueue(const cl::Kernel& kernel, Index items, Index group);
  /// The seconds that the kernels which `enqueue_all` enqueues take. A GPU is held until they are
  /// queued, and runs them back to back; on a CPU each kernel's own time is added up.
  double time(const std::function<void()>& enqueue_all);

 private:
  void release_hold();

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::map<std::string, std::map<std::string, cl::Kernel>> kernels_;  // by program, then by name
  std::vector<cl::Event> timed_;
  bool is_timing_ = false;
  cl::UserEvent hold_;
};

}  // namespace spatter::opencl
