#include "harness/measure/energy_source.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "harness/measure/all_ranks.hpp"
#include "harness/measure/poller.hpp"
#include "platform/nvml.hpp"
#include "platform/system_files.hpp"
#include "text/input_error.hpp"

namespace spatter {
namespace {

constexpr double kSustainSeconds = 1.2;  // ten updates of the slowest sensors, and two to spare
constexpr double kStretchSeconds = 0.05;
constexpr auto kPollPeriod = std::chrono::milliseconds(5);

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Sensors move in steps, so power is taken between the first step seen and the last.
class Steps {
 public:
  void see(double joules) {
    if (seen_ && joules != last_.joules) {
      last_ = {joules, now()};
      if (!first_) first_ = last_;
    }
    last_.joules = joules;
    seen_ = true;
  }
  double watts() const {
    if (!first_ || last_.joules <= first_->joules)
      throw std::runtime_error("its counter did not advance");
    return (last_.joules - first_->joules) / (last_.time - first_->time);
  }

 private:
  struct Step {
    double joules = 0;
    double time = 0;
  };
  bool seen_ = false;
  std::optional<Step> first_;
  Step last_;
};

}  // namespace

EnergySource::EnergySource(EnergyMode mode, std::optional<double> tdp, const Device& device) {
  const auto hardware = world().gather(device.hardware());
  reads_ = *std::ranges::find_if(world().neighbours(), [&](int rank) {
    return hardware[rank] == hardware[world().rank()];
  }) == world().rank();
  if (tdp && (mode == EnergyMode::kOff || mode == EnergyMode::kMeasured)) {
    throw InputError("--tdp goes with --energy=auto or --energy=tdp");
  }
  if (mode == EnergyMode::kOff) return;
  if (tdp) {
    nominal_watts_ = sum_over_ranks(reads_ ? *tdp : 0);
    name_ = fmt::format("--tdp {} W", *tdp);
    return;
  }
  if (mode != EnergyMode::kTdp && use_meter(device)) return;
  if (mode == EnergyMode::kMeasured) throw InputError("--energy=measured: " + why_none_);
  if (use_power_limit(device)) {
    why_none_.clear();
  } else if (mode == EnergyMode::kTdp) {
    throw InputError(
        fmt::format("--energy=tdp: {} reports no power limit; give --tdp=WATTS", device.name));
  }
}

bool EnergySource::use_meter(const Device& device) {
  try {
    on_all_ranks([&] {
      if (!device.is_host && !device.has_nvml)
        throw std::runtime_error(device.name + " has no known meter");
      if (reads_)
        meter_ = device.is_host ? open_cpu_meter(system_root()) : open_nvml(device.pci_bus_id);
    });
  } catch (const Failure& failure) {
    why_none_ = failure.what();
    return false;
  }
  name_ = world().gather(meter_ ? meter_->source : "").front();
  return is_metered_ = true;
}

bool EnergySource::use_power_limit(const Device& device) {
  double watts = 0;
  try {
    on_all_ranks([&] {
      const auto limit = device.is_host     ? cpu_power_limit_watts(system_root())
                         : !device.has_nvml ? std::nullopt
                                            : NvmlCard(device.pci_bus_id).power_limit_watts();
      if (!limit) throw std::runtime_error("no power limit");
      watts = *limit;
    });
  } catch (const Failure&) {
    return false;
  }
  nominal_watts_ = sum_over_ranks(reads_ ? watts : 0);
  name_ = fmt::format("power limit {} W", watts);
  return true;
}

std::optional<Power> EnergySource::power(const std::function<void(Index)>& run,
                                         double pass_seconds) {
  if (!is_metered_) return nominal_watts_ ? std::optional(Power{*nominal_watts_}) : std::nullopt;
  const auto stretch =
      static_cast<Index>(std::ceil(kStretchSeconds / std::max(pass_seconds, 5e-6)));
  double passes = 0;
  double elapsed = 0;
  Steps steps;
  std::exception_ptr meter_error;
  {
    const Poller poller(kPollPeriod, [&] {
      try {
        if (meter_) steps.see(meter_->joules());
      } catch (const std::runtime_error&) {
        meter_error = std::current_exception();
      }
    });
    for (const double start = now(); elapsed < kSustainSeconds;) {
      run(stretch);
      passes += static_cast<double>(stretch);
      elapsed = greatest_over_ranks(now() - start);
    }
  }
  double watts = 0;
  try {
    on_all_ranks([&] {
      if (meter_error) std::rethrow_exception(meter_error);
      if (meter_) watts = steps.watts();
    });
  } catch (const Failure& failure) {
    is_metered_ = false;
    why_none_ = fmt::format("{} was given up: {}", name_, failure.what());
    return {};
  }
  return Power{sum_over_ranks(watts), passes / elapsed};
}

}  // namespace spatter
