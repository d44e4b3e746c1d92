#pragma once

// The stand-in's device, and the faults that the environment asks of it.

#include <cstddef>
#include <string>

namespace spatter::standin {

// Small, so that tests are quick and reach the limits.
inline constexpr int kMultiprocessors = 2;
inline constexpr int kL2Bytes = 64 << 10;
inline constexpr int kPersistingBytes = 48 << 10;
inline constexpr int kWindowBytes = 1 << 20;
inline constexpr std::size_t kMemoryBytes = 128 << 20;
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
};

const Settings& settings();

/// For what no program could handle: a fault of the stand-in, or of the test.
[[noreturn]] void give_up(const std::string& cause);

}  // namespace spatter::standin
