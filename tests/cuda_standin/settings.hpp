#pragma once

// The stand-in's device, and the faults that the environment asks of it.

#include <cstddef>
#include <string>

namespace spatter::standin {

/// By default it is small, so that tests are quick and reach the limits.
struct Card {
  int multiprocessors = 2;
  int l2_bytes = 64 << 10;
  int persisting_bytes = 48 << 10;
  int window_bytes = 1 << 20;
  std::size_t memory_bytes = 128 << 20;
};

inline constexpr std::size_t kSharedBytes = 48 << 10;

/// The values of CUDA_STANDIN_FAULT are these in lower case, with hyphens: "old-driver".
enum class Injected {
  kNothing,
  kNoDriver,
  kOldDriver,
  kNoDevice,
  kTwoDevices,
  kTwinDevices,  ///< two of one model
  kNoL2Persistence,
  kOutOfMemory,    ///< cudaMalloc fails for 4 KiB or more, though cudaMemGetInfo shows room.
  kRefusedLaunch,  ///< The launch itself returns an error.
  kFailedLaunch,   ///< The error comes at the next wait, and never goes away.
  kWrongIndex      ///< In each launch, one thread gets its neighbour's 64-bit integer.
};

struct Settings {
  Injected fault = Injected::kNothing;
  std::string kernel;  ///< CUDA_STANDIN_KERNEL: only kernels whose names hold it are at fault.
  std::string log;     ///< CUDA_STANDIN_LOG: a file that gets a line for each launch.
  Card card;           ///< CUDA_STANDIN_CARD=h100 gives it an H100's sizes.
};

const Settings& settings();
inline const Card& card() { return settings().card; }

/// For what no program could handle: a fault of the stand-in, or of the test.
[[noreturn]] void give_up(const std::string& cause);

}  // namespace spatter::standin
