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

struct Capabilities {
  bool set_threads = false;    ///< heeds Job::threads
  bool choose_device = false;  ///< may have several devices, and GPUs among them
  bool group_work = false;     ///< `block` is a group of work items that run together
  bool persist_l2 = false;     ///< heeds Job::persist
};

/// A backend before any device is opened.
struct BackendKind {
  std::string_view name;
  Capabilities can = {};
  std::vector<std::string_view> variants = {};  ///< what --impl may name
  /// Whether it has loops for the family.
  std::function<bool(const Family&)> runs = {};
  /// Its devices, those to prefer first. Throws Unavailable if there are none.
  std::function<std::vector<Device>(const Host&)> devices = {};
  std::function<std::unique_ptr<Backend>(Resources&, std::size_t device)> open = {};
};

/// Every backend, also those that were left out of this build.
const std::vector<BackendKind>& all_backends();

/// The backend that Spatter calls `word`, in any letter case. Throws InputError.
std::string_view backend_named(std::string_view word);
/// Whether `word` is Spatter's name for one thread of the backend that has threads.
bool is_serial(std::string_view word);
/// What Spatter would use if it were not told, the likeliest first.
std::vector<std::string_view> spatters_guesses();
/// The names of the backends that have a capability, such as "OpenCL or CUDA".
std::string backends_that(bool Capabilities::*capability);

/// The device that `wanted` names, by number or by part of its name. If it is empty, the ranks of a
/// node take the devices like the first in turn. Throws InputError.
std::size_t choose_device(const std::vector<Device>& devices, std::string_view wanted,
                          int rank_on_node);

}  // namespace spatter
