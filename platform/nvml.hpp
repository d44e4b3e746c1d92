#pragma once

#include <memory>
#include <optional>
#include <string>

namespace spatter {

/// One card, through NVIDIA's management library. The library is loaded at run time, from
/// $SPATTER_NVML_LIBRARY if that is set.
class NvmlCard {
 public:
  /// Throws std::runtime_error with the cause.
  explicit NvmlCard(const std::string& pci_bus_id);

  /// Since the driver was loaded. Throws std::runtime_error on cards without the counter.
  double joules() const;
  std::optional<double> power_limit_watts() const;
  /// Why the clocks are held down just now, if they are.
  std::optional<std::string> throttling() const;
  std::optional<std::string> driver_version() const;

 private:
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const;
  void require(int status, const char* what) const;

  std::shared_ptr<void> library_;
  std::shared_ptr<void> session_;
  void* card_ = nullptr;
};

}  // namespace spatter
