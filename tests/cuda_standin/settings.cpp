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

Card card_named(const std::string& name) {
  if (name.empty()) return {};
  if (name != "h100") give_up("CUDA_STANDIN_CARD names no card: " + name);
  return {132, 50 << 20, 32'768'000, 128 << 20, 80'000'000'000};
}

}  // namespace

const Settings& settings() {
  static const auto* const settings =
      new Settings{fault_named(variable("CUDA_STANDIN_FAULT")), variable("CUDA_STANDIN_KERNEL"),
                   variable("CUDA_STANDIN_LOG"), card_named(variable("CUDA_STANDIN_CARD"))};
  return *settings;
}

void give_up(const std::string& cause) {
  std::fprintf(stderr, "CUDA stand-in: %s\n", cause.c_str());
  std::abort();
}

}  // namespace spatter::standin
