#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "profiler/ptx/device.hpp"
#include "profiler/ptx/warp_runner.hpp"

namespace spatter::ptx {

/// Runs the blocks of one launch: gives each warp its turn, and keeps the barriers.
class BlockRunner {
 public:
  BlockRunner(const Program& program, const Launch& launch,
              const std::vector<std::pair<Slot, std::uint64_t>>& constants, Memory& memory,
              Observer& observer);

  void run(const Dim3& index);
  const Work& work() const { return block_.work; }

 private:
  struct Barrier {
    std::uint64_t expected_threads = 0;  // 0: all that live.
    std::uint64_t arrived_warps = 0;
    Mask waiting = 0;  // Warps.
  };

  void start(const Dim3& index);
  void take_turn(unsigned number, std::uint64_t& steps);
  void arrive(WarpRunner& runner, const LaneGroup& group, bool waits);
  void release_if_complete(Barrier& barrier);
  void count_votes(Mask warps);
  [[noreturn]] void fault(unsigned number, Fault::Kind kind, const std::string& cause) const;

  const Launch& launch_;
  Block block_;
  Charge charge_;
  std::vector<WarpRunner> runners_;
  std::array<Barrier, 16> barriers_;
  Mask living_ = 0;  // Warps.
  Mask waiting_ = 0;
  std::uint64_t steps_since_report_ = 0;
};

}  // namespace spatter::ptx
