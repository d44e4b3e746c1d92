#include "kernels/backends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/opencl/opencl_backend.hpp"
#include "kernels/openmp/openmp_backend.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// It lists the cases that a GPU would have, so that selecting one gives the true cause.
[[maybe_unused]] BackendKind not_built(std::string_view name, Capabilities can,
                                       const char* option) {
  return {.name = name,
          .can = can,
          .runs = [](const Family& family) { return family.has_variants(); },
          .devices = [option](const Host&) -> std::vector<Device> {
            throw Unavailable(fmt::format("not built (configure with -D{}=ON)", option));
          }};
}

}  // namespace

const std::vector<BackendKind>& all_backends() {
  static const std::vector<BackendKind> backends = {
      openmp_backend(),
#ifdef SPATTER_HAS_OPENCL
      opencl_backend(),
#else
      not_built("OpenCL", kOpenclCapabilities, "SPATTER_OPENCL"),
#endif
#ifdef SPATTER_HAS_CUDA
      cuda_backend(),
#else
      not_built("CUDA", kCudaCapabilities, "SPATTER_CUDA"),
#endif
  };
  return backends;
}

bool is_serial(std::string_view word) { return lower_case(word) == "serial"; }

std::string_view backend_named(std::string_view word) {
  std::vector<std::string> words = {"serial"};
  for (const BackendKind& backend : all_backends()) {
    words.push_back(lower_case(backend.name));
    if (lower_case(word) == words.back() || (is_serial(word) && backend.can.set_threads))
      return backend.name;
  }
  throw InputError(fmt::format("{} is not {} or {}", in_quotes(word),
                               fmt::join(words.begin(), words.end() - 1, ", "), words.back()));
}

std::vector<std::string_view> spatters_guesses() { return {"CUDA", "OpenMP"}; }

std::string backends_that(bool Capabilities::*capability) {
  std::vector<std::string_view> names;
  for (const BackendKind& backend : all_backends()) {
    if (backend.can.*capability) names.push_back(backend.name);
  }
  return fmt::format("{}", fmt::join(names, " or "));
}

std::size_t choose_device(const std::vector<Device>& devices, std::string_view wanted,
                          int rank_on_node) {
  std::vector<std::size_t> matches;
  std::vector<std::string> offered;
  // "3090" is no device's number, but part of a name; "1" is never taken for part of one.
  const bool is_number = !wanted.empty() && wanted.size() <= 2 &&
                         wanted.find_first_not_of("0123456789") == wanted.npos;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const std::string& name = devices[i].name;
    const bool matched = wanted.empty() ? name == devices[0].name
                         : is_number
                             ? wanted == std::to_string(i)
                             : lower_case(name).find(lower_case(wanted)) != std::string::npos;
    if (matched) matches.push_back(i);
    offered.push_back(fmt::format("{} ({})", i, name));
  }
  const bool alike = std::ranges::all_of(
      matches, [&](std::size_t i) { return devices[i].name == devices[matches[0]].name; });
  if (matches.empty() || !alike) {
    throw InputError(fmt::format("{} names {} of the devices: {}", in_quotes(wanted),
                                 alike ? "none" : "several", fmt::join(offered, ", ")));
  }
  return matches[rank_on_node % matches.size()];
}

}  // namespace spatter
