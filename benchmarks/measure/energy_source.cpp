#include "benchmarks/measure/energy_source.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "benchmarks/measure/agreement.hpp"
#include "patterns/input_error.hpp"
#include "platform/nvml.hpp"
#include "platform/system_files.hpp"

namespace spatter {
namespace {

constexpr double kSustainSeconds = 1.2;  // ten updates of the slowest sensors, and two to spare
constexpr double kPollSeconds = 0.01;
constexpr int kLeastPolls = 3;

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

EnergySource::EnergySource(EnergyMode mode, std::optional<double> tdp, const Device& device,
                           const Ranks& ranks)
    : ranks_(ranks) {
  const auto hardware = ranks.gather(device.hardware());
  reads_ = *std::ranges::find_if(ranks.neighbours(), [&](int rank) {
    return hardware[rank] == hardware[ranks.rank()];
  }) == ranks.rank();
  if (tdp && (mode == EnergyMode::kOff || mode == EnergyMode::kMeasured)) {
    throw InputError("--tdp goes with --energy=auto or --energy=tdp");
  }
  if (mode == EnergyMode::kOff) return;
  if (tdp) {
    nominal_watts_ = sum_over(ranks, reads_ ? *tdp : 0);
    name_ = fmt::format("--tdp {} W", *tdp);
    return;
  }
  if (mode != EnergyMode::kTdp && use_meter(device)) return;
  if (mode == EnergyMode::kMeasured) throw InputError("--energy=measured: " + lack_);
  if (use_power_limit(device)) {
    lack_.clear();
  } else if (mode == EnergyMode::kTdp) {
    throw InputError(
        fmt::format("--energy=tdp: {} reports no power limit; give --tdp=WATTS", device.name));
  }
}

bool EnergySource::use_meter(const Device& device) {
  try {
    together(ranks_, [&] {
      if (!device.is_host && device.pci_bus_id.empty())
        throw std::runtime_error(device.name + " has no known meter");
      if (reads_)
        meter_ = device.is_host ? open_cpu_meter(system_root()) : open_nvml(device.pci_bus_id);
    });
  } catch (const Failure& failure) {
    lack_ = failure.what();
    return false;
  }
  name_ = ranks_.gather(meter_ ? meter_->source : "").front();
  return is_metered_ = true;
}

bool EnergySource::use_power_limit(const Device& device) {
  double watts = 0;
  try {
    together(ranks_, [&] {
      const auto limit = device.is_host ? cpu_power_limit_watts(system_root())
                         : device.pci_bus_id.empty()
                             ? std::nullopt
                             : NvmlCard(device.pci_bus_id).power_limit_watts();
      if (!limit) throw std::runtime_error("no power limit");
      watts = *limit;
    });
  } catch (const Failure&) {
    return false;
  }
  nominal_watts_ = sum_over(ranks_, reads_ ? watts : 0);
  name_ = fmt::format("power limit {} W", watts);
  return true;
}

std::optional<Power> EnergySource::power(Experiment& experiment, double pass_seconds) {
  if (!is_metered_) return nominal_watts_ ? std::optional(Power{*nominal_watts_}) : std::nullopt;
  const auto passes_per_poll =
      static_cast<Index>(std::ceil(kPollSeconds / std::max(pass_seconds, 1e-6)));
  const double start = now();
  double passes = 0;
  double elapsed = 0;
  Steps steps;
  std::exception_ptr meter_error;
  for (int polls = 0; polls < kLeastPolls || elapsed < kSustainSeconds; ++polls) {
    experiment.run(passes_per_poll);
    passes += static_cast<double>(passes_per_poll);
    try {
      if (meter_) steps.see(meter_->joules());
    } catch (const std::runtime_error&) {
      meter_error = std::current_exception();
    }
    elapsed = greatest_over(ranks_, now() - start);
  }
  double watts = 0;
  try {
    together(ranks_, [&] {
      if (meter_error) std::rethrow_exception(meter_error);
      if (meter_) watts = steps.watts();
    });
  } catch (const Failure& failure) {
    is_metered_ = false;
    lack_ = fmt::format("{} was given up: {}", name_, failure.what());
    return {};
  }
  return Power{sum_over(ranks_, watts), passes / elapsed};
}

}  // namespace spatter
