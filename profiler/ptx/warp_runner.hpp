#pragma once

#include <cstdint>
#include <vector>

#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {

/// Lanes that are at the same instruction.
struct LaneGroup {
  enum class State : std::uint8_t {
    kReady,
    kAwaitsLanes,  ///< At a collective instruction that other lanes have yet to reach.
    kReleased,     ///< The same, but they never will.
    kAtBarrier
  };

  std::uint32_t position;
  Mask lanes;
  State state = State::kReady;
};

/// Runs one warp: always the ready lanes at the lowest instruction (see block_order.hpp).
class WarpRunner {
 public:
  enum class Stop { kTimeUp, kAtBarrier, kArrived, kFinished };

  explicit WarpRunner(Warp state) : warp(std::move(state)) {}

  void start(Mask lanes);
  /// Runs about `steps` instructions at most, and takes those that it ran off `steps`.
  Stop run(std::int64_t& steps);

  /// After kAtBarrier, all the lanes that live. After kArrived, `arrival` has just passed.
  const std::vector<LaneGroup>& groups() const { return groups_; }
  const LaneGroup& arrival() const { return arrival_; }
  void pass_barrier();

  Warp warp;

 private:
  void add(std::uint32_t position, Mask lanes, LaneGroup::State state = LaneGroup::State::kReady);
  bool take_next(LaneGroup& group, std::uint32_t& next_position);
  Mask guarded(const Instruction& in, Mask lanes, Doubt& doubt);
  bool must_wait(const Instruction& in, const LaneGroup& group, Mask lanes) const;
  void transfer(const Instruction& in, const LaneGroup& group, Mask lanes);
  void run_group(LaneGroup group, std::uint32_t next_position, std::int64_t& steps);

  std::vector<LaneGroup> groups_;
  LaneGroup arrival_{};
};

}  // namespace spatter::ptx
