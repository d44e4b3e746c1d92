#pragma once

#include <functional>
#include <map>
#include <vector>

#include "profiler/counts/profile.hpp"
#include "profiler/counts/recorder.hpp"
#include "profiler/counts/trace.hpp"
#include "profiler/launch/arguments.hpp"
#include "profiler/ptx/device.hpp"

namespace spatter::profiler {

/// The paper's "application": launches that run in order and share buffers.
class Application : private ptx::Observer {
 public:
  /// Told which launch is running, from 0, and what share of its blocks is done.
  using Progress = std::function<void(std::size_t launch, double share)>;

  /// Finds the kernels and reads the arguments, or throws InputError. `modules` must outlive it.
  Application(const std::vector<ptx::Module>& modules, const std::vector<LaunchRequest>& requests,
              const Settings& settings);

  /// Runs once. Throws ptx::Fault if a kernel fails, and InputError if an address or a branch
  /// needs an argument that is missing, or an address needs contents that are.
  Profile run(const Progress& progress = {});

  /// Empty unless the settings keep it.
  const Trace& trace() const { return trace_; }

 private:
  struct Step {
    const ptx::Program* program;
    ptx::Launch launch;
  };

  void on_block() override { recorder_.on_block(); }
  void on_request(const ptx::Request& request) override;
  void on_shared_request(const ptx::Request& request) override {
    recorder_.on_shared_request(request);
  }
  void on_guess(const ptx::Instruction& instruction, ptx::Decision decision,
                ptx::Origin origin) override;
  void on_progress(const ptx::Work& done) override;

  std::string advice_for(const ptx::Fault& fault) const;
  void warn_of_npy_layouts();

  ptx::Device device_;
  Arguments arguments_{device_};
  Recorder recorder_{device_.memory};
  Trace trace_{device_.memory};
  std::map<const ptx::Function*, ptx::Program> programs_;
  std::vector<Step> steps_;
  std::size_t current_ = 0;
  std::map<std::pair<const ptx::Instruction*, ptx::Decision>, ptx::Origin> guesses_;
  Progress progress_;
  Profile profile_;
};

}  // namespace spatter::profiler
