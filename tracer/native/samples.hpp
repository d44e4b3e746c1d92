#pragma once

#include <string>
#include <vector>

#include "platform/process.hpp"
#include "tracer/log/frames.hpp"

namespace spatter::tracer {

/// An instruction of the usual build.
struct Instruction {
  const std::string* file;  ///< the program or library; null for code that is in none
  const Chains* chains;     ///< of that file: at `address`, and at the `kStepsBack` before it
  std::uint64_t address;
};
/// Bytes before an instruction whose lines are known too.
inline constexpr int kStepsBack[] = {1, 5, 9, 14, 20, 28, 36, 48, 64, 80, 96};

/// The time spent at one call stack. Time in which several threads work is divided among them.
struct Sample {
  std::vector<Instruction> stack;  ///< innermost first
  int rank;
  std::uint64_t count;
  double seconds;
};

/// One run of a program's usual build. Threads that only wait for others have no samples.
class NativeRun {
 public:
  /// Its standard output goes to standard error.
  NativeRun(const std::vector<std::string>& command, const std::string& sampler);
  NativeRun(const NativeRun&) = delete;
  NativeRun& operator=(const NativeRun&) = delete;

  Ending ending;
  bool has_sampler = false;  ///< a static program loads none
  double seconds = 0;        ///< of the wall clock
  std::vector<Sample> samples;

 private:
  std::map<std::string, Chains> files_;
};

}  // namespace spatter::tracer
