#include "profiler/ptx/warp_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "text/text.hpp"

namespace spatter::ptx {

using Kind = Instruction::Kind;
using State = LaneGroup::State;

void Warp::fault(const Instruction& in, unsigned lane, Fault::Kind kind,
                 const std::string& cause) const {
  const Dim3& index = block.place.block_index;
  throw Fault(kind,
              fmt::format("{}: {} in thread {} of block {},{},{}: {}",
                          block.program.module->place(in.statement->line),
                          in_quotes(in.statement->spelling()), number * kWarpSize + lane, index.x,
                          index.y, index.z, cause),
              &in);
}

void WarpRunner::start(Mask lanes) {
  warp.live = lanes;
  groups_.assign(1, {warp.block.program.entry, lanes});
}

void WarpRunner::add(std::uint32_t position, Mask lanes, State state) {
  if (lanes == 0) return;
  for (LaneGroup& group : groups_) {
    if (group.position == position &&
        (group.state == State::kAtBarrier) == (state == State::kAtBarrier)) {
      group.lanes |= lanes;
      group.state = state;
      return;
    }
  }
  groups_.push_back({position, lanes, state});
}

void WarpRunner::pass_barrier() {
  for (LaneGroup& group : groups_) {
    ++group.position;
    group.state = State::kReady;
  }
}

// Takes out the group to run, and finds where it will next meet another.
bool WarpRunner::take_next(LaneGroup& group, std::uint32_t& next_position) {
  const auto can_run = [](const LaneGroup& g) {
    return g.state == State::kReady || g.state == State::kReleased;
  };
  if (std::none_of(groups_.begin(), groups_.end(), can_run)) {
    for (LaneGroup& waiting : groups_) {
      if (waiting.state == State::kAwaitsLanes) waiting.state = State::kReleased;
    }
  }
  auto lowest = groups_.end();
  next_position = std::numeric_limits<std::uint32_t>::max();
  for (auto other = groups_.begin(); other != groups_.end(); ++other) {
    if (!can_run(*other)) continue;
    if (lowest != groups_.end()) {
      next_position = std::min(next_position, std::max(lowest->position, other->position));
    }
    if (lowest == groups_.end() || other->position < lowest->position) lowest = other;
  }
  if (lowest == groups_.end()) return false;
  group = *lowest;
  groups_.erase(lowest);
  return true;
}

// The lanes that the guard lets through. An unknown guard only makes a pure result unknown.
Mask WarpRunner::guarded(const Instruction& in, Mask lanes, Doubt& doubt) {
  const Register& guard = warp.registers[in.guard];
  if (in.kind == Kind::kPure) {
    doubt.add(guard.doubt, lanes);
  } else {
    warp.decide(in, Decision::kBranch, guard, lanes);
  }
  return lanes & (in.guard_negated ? ~guard.truth() : guard.truth());
}

bool WarpRunner::must_wait(const Instruction& in, const LaneGroup& group, Mask lanes) const {
  if (group.state == State::kReleased || group.lanes == warp.live) return false;
  Mask members = 0;
  for_each_lane(lanes, [&](unsigned lane) { members |= warp.registers[in.members][lane]; });
  return (members & warp.live & ~group.lanes) != 0;
}

// Puts the lanes of `group` back where an instruction of control flow sends them.
void WarpRunner::transfer(const Instruction& in, const LaneGroup& group, Mask lanes) {
  const std::uint32_t next = group.position + 1;
  add(next, group.lanes & ~lanes);
  switch (in.kind) {
    case Kind::kCall:
      assign(warp.target(in), lanes, [&](unsigned) { return next; });
      [[fallthrough]];
    case Kind::kBranch:
      add(in.jump, lanes);
      break;
    case Kind::kReturn:
      for_each_lane(lanes, [&](unsigned lane) { add(warp.source(in, 0)[lane], Mask{1} << lane); });
      break;
    case Kind::kBarrier:
      add(group.position, lanes, State::kAtBarrier);
      break;
    case Kind::kArrive:
      arrival_ = {group.position, lanes};
      add(next, lanes);
      break;
    default:
      warp.live &= ~lanes;
  }
}

void WarpRunner::run_group(LaneGroup group, std::uint32_t next_position, std::int64_t& steps) {
  const Instruction* const code = warp.block.program.code.data();
  Work& work = warp.block.work;
  const std::uint64_t width = std::popcount(group.lanes);
  do {
    const Instruction& in = code[group.position];
    Doubt doubt;
    const Mask lanes = in.guard == kZero ? group.lanes : guarded(in, group.lanes, doubt);
    if (in.kind == Kind::kCollective && must_wait(in, group, lanes)) {
      // Lanes that were waiting here may complete the set, so the union tries again.
      const bool joins = std::any_of(groups_.begin(), groups_.end(), [&](const LaneGroup& other) {
        return other.position == group.position;
      });
      return add(group.position, group.lanes, joins ? State::kReady : State::kAwaitsLanes);
    }
    group.state = State::kReady;
    --steps;
    work.warp_instructions += in.counted;
    work.thread_instructions += in.counted ? width : 0;
    if (in.kind == Kind::kPure) {
      const Mask written = lanes | doubt.lanes;
      doubt.add(warp.doubt_of_sources(in, lanes), lanes);
      in.run(in, warp, lanes);
      for (unsigned i = 0; i < in.target_count; ++i)
        warp.target(in, i).doubt.replace(doubt, written);
    } else if (lanes == 0) {
      // The guard holds in no lane.
    } else if (in.kind == Kind::kEffect || in.kind == Kind::kCollective) {
      in.run(in, warp, lanes);
    } else if (in.kind == Kind::kBranch && lanes == group.lanes && steps > 0 && !warp.yields) {
      group.position = in.jump;
      continue;
    } else {
      return transfer(in, group, lanes);
    }
    ++group.position;
  } while (group.position < next_position);
  add(group.position, group.lanes);
}

WarpRunner::Stop WarpRunner::run(std::int64_t& steps) {
  warp.yields = false;
  arrival_.lanes = 0;
  LaneGroup group{};
  std::uint32_t next_position = 0;
  while (steps > 0 && !warp.yields) {
    if (!take_next(group, next_position))
      return groups_.empty() ? Stop::kFinished : Stop::kAtBarrier;
    run_group(group, next_position, steps);
    if (arrival_.lanes != 0) return Stop::kArrived;
  }
  return groups_.empty() ? Stop::kFinished : Stop::kTimeUp;
}

}  // namespace spatter::ptx
