#pragma once

#include <optional>
#include <string>

#include "harness/results/measurement.hpp"
#include "kernels/backend.hpp"
#include "platform/energy.hpp"

namespace spatter {

enum class EnergyMode { kAuto, kMeasured, kTdp, kOff };

/// Where one device's watts come from. Every rank makes the same calls.
class EnergySource {
 public:
  /// Throws InputError if `mode` cannot be met.
  EnergySource(EnergyMode mode, std::optional<double> tdp, const Device& device);

  /// Such as "RAPL (package-0)", "--tdp 105 W" or "none".
  const std::string& name() const { return name_; }
  /// Why there is no figure, if one was wanted.
  const std::string& why_none() const { return why_none_; }

  bool was_given_up() const { return !is_metered_ && !nominal_watts_ && name_ != "none"; }

  /// With a meter, calls `run(passes)` for about a second. A meter that fails or stands
  /// still is given up, and why_none() says so.
  std::optional<Power> power(const std::function<void(Index)>& run, double pass_seconds);

 private:
  bool use_meter(const Device& device);
  bool use_power_limit(const Device& device);

  bool reads_ = false;  // one rank reads for all that share a node or a card
  std::optional<Meter> meter_;
  bool is_metered_ = false;
  std::optional<double> nominal_watts_;
  std::string name_ = "none";
  std::string why_none_;
};

}  // namespace spatter
