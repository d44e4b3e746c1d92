#pragma once

#include <map>

#include "harness/measure/energy_source.hpp"
#include "kernels/backends.hpp"
#include "platform/nvml.hpp"

namespace spatter {

/// A flag's value for all backends ("105"), or for each ("OpenMP:105,CUDA:300").
struct PerBackend {
  std::string flag;
  std::optional<std::string> bare = {};
  std::map<std::string_view, std::string> named = {};

  /// Throws InputError.
  static PerBackend parse(std::string flag, const std::string& text,
                          std::span<const BackendKind> backends);
  std::optional<std::string> of(std::string_view backend) const;
};

/// What the user says of devices, and of what their rows are held against.
struct DeviceFlags {
  PerBackend device{"--device"};
  PerBackend stream{"--stream"};
  PerBackend tdp{"--tdp"};
  EnergyMode energy = EnergyMode::kAuto;
};

/// One open backend, and what goes with its device.
struct OpenDevice {
  std::string_view name;
  std::unique_ptr<Backend> backend;
  std::optional<double> given_stream = {};  ///< bytes per second
  std::optional<EnergySource> energy = {};
  std::optional<NvmlCard> card = {};

  const Device& device() const { return backend->device(); }
};

struct OpenDevices {
  std::vector<OpenDevice> open;
  /// Each backend that has no device, with the cause.
  std::map<std::string_view, std::string> missing;
  std::vector<std::string> warnings;

  OpenDevice& of(std::string_view backend);
};

/// Opens the `wanted` backends on every rank. Throws InputError.
OpenDevices open_devices(std::span<const BackendKind> wanted, const DeviceFlags& flags,
                         Resources& resources);

}  // namespace spatter
