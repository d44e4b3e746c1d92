#include "profiler/ptx/block_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/number.hpp"

namespace spatter::ptx {
namespace {

// A warp that spins on a flag has to let the others run.
constexpr std::uint64_t kStepsPerTurn = 1 << 14;
constexpr std::uint64_t kStepsPerReport = 1 << 18;

Mask lowest_bits(std::uint64_t count) { return count >= 32 ? kAllLanes : (Mask{1} << count) - 1; }

}  // namespace

BlockRunner::BlockRunner(const Program& program, const Launch& launch,
                         const std::vector<std::pair<Slot, std::uint64_t>>& constants,
                         Memory& memory, Observer& observer)
    : launch_(launch),
      block_{program,
             memory,
             observer,
             {launch.grid, launch.block, {}, 0, launch.dynamic_shared_bytes},
             launch.parameters,
             {},
             {}},
      charge_(memory.budget()) {
  const std::uint64_t local_bytes = program.local_bytes * kWarpSize;
  const auto warps = static_cast<unsigned>(ceil_div(launch.block.volume(), kWarpSize));
  charge_.add(warps * (program.slot_count * sizeof(Register) + 2 * local_bytes));
  for (unsigned number = 0; number < warps; ++number) {
    Warp warp{block_, number, 0, false, std::vector<Register>(program.slot_count), {}};
    warp.local.assign(local_bytes, launch.fill, kUndefined);
    for (const auto& [slot, value] : constants) warp.registers[slot].values.fill(value);
    runners_.emplace_back(std::move(warp));
  }
}

void BlockRunner::start(const Dim3& index) {
  const bool first = block_.work.blocks == 0;
  block_.place.block_index = index;
  block_.shared.assign(block_.program.shared_bytes + launch_.dynamic_shared_bytes, launch_.fill,
                       kUndefined);
  for (WarpRunner& runner : runners_) {
    Warp& warp = runner.warp;
    runner.start(lowest_bits(launch_.block.volume() - warp.number * kWarpSize));
    for (const auto& [slot, special] : block_.program.specials) {
      Lanes& values = warp.registers[slot].values;
      if (special->name == "%ctaid") {
        values.fill(special->value(block_.place));
      } else if (first) {
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
          block_.place.thread = warp.number * kWarpSize + lane;
          values[lane] = special->value(block_.place);
        }
      }
    }
  }
  barriers_.fill({});
  living_ = lowest_bits(runners_.size());
  waiting_ = 0;
  block_.observer.on_block();
}

void BlockRunner::run(const Dim3& index) {
  start(index);
  std::uint64_t steps = 0;
  while (living_ != 0) {
    if (waiting_ == living_) {
      fault(std::countr_zero(living_), Fault::Kind::kDeadlock,
            "it waits for threads that never come");
    }
    for_each_lane(living_ & ~waiting_, [&](unsigned number) { take_turn(number, steps); });
  }
  ++block_.work.blocks;
}

void BlockRunner::take_turn(unsigned number, std::uint64_t& steps) {
  if (steps >= launch_.step_budget) {
    fault(number, Fault::Kind::kStepBudget,
          fmt::format("the block has not ended after {} warp instructions", launch_.step_budget));
  }
  WarpRunner& runner = runners_[number];
  const auto allowed =
      static_cast<std::int64_t>(std::min(kStepsPerTurn, launch_.step_budget - steps));
  std::int64_t left = allowed;
  switch (runner.run(left)) {
    case WarpRunner::Stop::kAtBarrier:
      arrive(runner, runner.groups().front(), true);
      break;
    case WarpRunner::Stop::kArrived:
      arrive(runner, runner.arrival(), false);
      break;
    case WarpRunner::Stop::kFinished:
      living_ &= ~(Mask{1} << number);
      if (waiting_ == 0) break;
      for (Barrier& barrier : barriers_) release_if_complete(barrier);
      break;
    case WarpRunner::Stop::kTimeUp:
      break;
  }
  steps += allowed - left;
  steps_since_report_ += allowed - left;
  if (steps_since_report_ >= kStepsPerReport) {
    steps_since_report_ = 0;
    block_.observer.on_progress(block_.work);
  }
}

void BlockRunner::arrive(WarpRunner& runner, const LaneGroup& group, bool waits) {
  const Instruction& in = block_.program.code[group.position];
  const unsigned lane = std::countr_zero(group.lanes);
  Barrier& barrier = barriers_[runner.warp.source(in, 0)[lane] % barriers_.size()];
  barrier.expected_threads = static_cast<std::uint32_t>(runner.warp.source(in, 1)[lane]);
  ++barrier.arrived_warps;
  if (waits) barrier.waiting |= Mask{1} << runner.warp.number;
  waiting_ |= barrier.waiting;
  release_if_complete(barrier);
}

void BlockRunner::release_if_complete(Barrier& barrier) {
  // Warps that have exited count as having arrived.
  const std::uint64_t living_threads = std::popcount(living_) * kWarpSize;
  const std::uint64_t expected =
      barrier.expected_threads == 0 ? living_threads : barrier.expected_threads;
  if (barrier.arrived_warps * kWarpSize < expected) return;
  count_votes(barrier.waiting);
  for_each_lane(barrier.waiting, [&](unsigned number) { runners_[number].pass_barrier(); });
  waiting_ &= ~barrier.waiting;
  barrier = {};
}

// The results of bar.red: a count, whether all agreed, or whether any did.
void BlockRunner::count_votes(Mask warps) {
  const auto for_each_voter = [&](const auto& action) {
    for_each_lane(warps, [&](unsigned number) {
      for (const LaneGroup& group : runners_[number].groups()) {
        const Instruction& in = block_.program.code[group.position];
        if (in.target_count > 0) action(in, runners_[number].warp, group.lanes);
      }
    });
  };
  std::uint64_t voters = 0;
  std::uint64_t ayes = 0;
  Doubt doubt;
  for_each_voter([&](const Instruction& in, const Warp& warp, Mask lanes) {
    const Register& vote = warp.source(in, 2);
    voters += std::popcount(lanes);
    ayes += std::popcount(lanes & vote.truth());
    if ((vote.doubt.lanes & lanes) != 0) doubt.add(kAllLanes, vote.doubt.origin);
  });
  const std::uint64_t results[] = {ayes, ayes == voters, ayes > 0};
  for_each_voter([&](const Instruction& in, Warp& warp, Mask lanes) {
    assign(warp.target(in), lanes, [&](unsigned) { return results[in.mode]; });
    warp.target(in).doubt.replace(doubt, lanes);
  });
}

void BlockRunner::fault(unsigned number, Fault::Kind kind, const std::string& cause) const {
  const WarpRunner& runner = runners_[number];
  const LaneGroup& group = *std::min_element(
      runner.groups().begin(), runner.groups().end(),
      [](const LaneGroup& a, const LaneGroup& b) { return a.position < b.position; });
  runner.warp.fault(block_.program.code[group.position], std::countr_zero(group.lanes), kind,
                    cause);
}

}  // namespace spatter::ptx
