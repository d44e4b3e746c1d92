#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "kernels/backend.hpp"

namespace spatter {

/// A backend has no device to run on; the message is the cause.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A backend before any device is opened.
struct BackendKind {
  std::string_view name;
  std::vector<std::string_view> variants = {};  ///< what --impl may name
  bool has_threads = false;                     ///< heeds Job::threads, and runs the array kernels
  bool has_l2_window = false;                   ///< heeds Job::persist
  /// Its devices, those to prefer first. Throws Unavailable if there are none.
  std::function<std::vector<Device>(const Host&)> devices = {};
  std::function<std::unique_ptr<Backend>(Resources&, std::size_t device)> open = {};
};

/// Every backend, also those that were left out of this build.
std::vector<BackendKind> all_backends();

/// The device that `wanted` names, by number or by part of its name. If it is empty, the ranks of a
/// node take the devices like the first in turn. Throws InputError.
std::size_t choose_device(const std::vector<Device>& devices, std::string_view wanted,
                          int rank_on_node);

}  // namespace spatter
