#pragma once

#include <CL/opencl.hpp>
#include <map>
#include <stdexcept>
#include <string>

#include "patterns/index_list.hpp"

namespace spatter::opencl {

extern const char* const kMovesSource;
extern const char* const kSupportSource;

[[noreturn]] void rethrow(const cl::Error& error);

/// Calls `action`, and turns an OpenCL error into Skip (no memory) or a message with its code.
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

/// One device's queue, and its programs, each built when it is first needed.
class Programs {
 public:
  explicit Programs(const cl::Device& device);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }

  /// A kernel of moves.cl, for a row of kForms. Throws Skip if this compiler cannot have it.
  cl::Kernel& move(const std::string& name, std::size_t form, int vec);
  cl::Kernel& support(const std::string& name);

  Index largest_group(const cl::Kernel& kernel) const;

 private:
  /// Throws std::runtime_error with the build log.
  cl::Kernel& kernel(const char* source, const std::string& options, const std::string& name);

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::map<std::string, std::map<std::string, cl::Kernel>> kernels_;  // by options, then by name
};

}  // namespace spatter::opencl
