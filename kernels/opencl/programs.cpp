#include "kernels/opencl/programs.hpp"

#include <fmt/format.h>

#include "kernels/job.hpp"
#include "patterns/text.hpp"

namespace spatter::opencl {

void rethrow(const cl::Error& error) {
  if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY) {
    throw Skip(fmt::format("needs more memory than the device gave ({} failed with {})",
                           error.what(), error.err()));
  }
  throw std::runtime_error(
      fmt::format("{} failed with OpenCL error {}", error.what(), error.err()));
}

bool is_host_cpu(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  return (type & CL_DEVICE_TYPE_CPU) != 0 && (type & CL_DEVICE_TYPE_GPU) == 0;
}

Programs::Programs(const cl::Device& device)
    : device_(device), context_(device), queue_(context_, device, CL_QUEUE_PROFILING_ENABLE) {}

cl::Kernel& Programs::move(const std::string& name, std::size_t form, int vec) {
  const Form& row = kForms[form];
  return kernel(
      kMovesSource,
      fmt::format("-DGATHERS={:d} -DSCATTERS={:d} -DNESTED={:d} -DOPERATION={} -DVEC={} -DWIDTH={}",
                  row.gathers, row.scatters, row.nested, static_cast<int>(row.operation), vec,
                  std::min(vec, 8)),
      name);
}

cl::Kernel& Programs::support(const std::string& name) {
  return kernel(kSupportSource, fmt::format("-DPOISON={:.1f}", kPoison), name);
}

Index Programs::largest_group(const cl::Kernel& kernel) const {
  return static_cast<Index>(std::min(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_),
                                     device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0]));
}

cl::Kernel& Programs::kernel(const char* source, const std::string& options,
                             const std::string& name) {
  auto& built = kernels_[options];
  if (built.empty()) {
    cl::Program program(context_, source);
    try {
      program.build({device_}, ("-cl-std=CL1.2 -w " + options).c_str());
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

}  // namespace spatter::opencl
