#include "tests/cuda_standin/settings.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>

namespace spatter::standin {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Injected fault_named(const std::string& name) {
  constexpr const char* kNames[] = {"",
                                    "no-driver",
                                    "old-driver",
                                    "no-device",
                                    "two-devices",
                                    "twin-devices",
                                    "no-l2-persistence",
                                    "out-of-memory",
                                    "refused-launch",
                                    "failed-launch",
                                    "wrong-index"};
  const auto* found = std::find(std::begin(kNames), std::end(kNames), name);
  if (found == std::end(kNames)) give_up("CUDA_STANDIN_FAULT names no fault: " + name);
  return static_cast<Injected>(found - kNames);
}

}  // namespace

const Settings& settings() {
  static const auto* const settings =
      new Settings{fault_named(variable("CUDA_STANDIN_FAULT")), variable("CUDA_STANDIN_KERNEL"),
                   variable("CUDA_STANDIN_LOG")};
  return *settings;
}

void give_up(const std::string& cause) {
  std::fprintf(stderr, "CUDA stand-in: %s\n", cause.c_str());
  std::abort();
}

}  // namespace spatter::standin
