#pragma once

// What an instruction's handler works on.

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "profiler/ptx/fault.hpp"
#include "profiler/ptx/memory.hpp"
#include "profiler/ptx/observer.hpp"
#include "profiler/ptx/program.hpp"

namespace spatter::ptx {

using Lanes = std::array<std::uint64_t, kWarpSize>;

/// The lanes whose value is not known, and why.
struct Doubt {
  Mask lanes = 0;
  Origin origin = kKnown;

  void add(Mask more, Origin why) {
    if (more == 0 || why == kKnown) return;
    lanes |= more;
    origin = combine(origin, why);
  }
  void add(const Doubt& other, Mask among) { add(other.lanes & among, other.origin); }
  /// Takes `other`'s word for the lanes in `written`.
  void replace(const Doubt& other, Mask written) {
    lanes &= ~written;
    if (lanes == 0) origin = kKnown;
    add(other, written);
  }
  Origin of(unsigned lane) const { return (lanes >> lane & 1) != 0 ? origin : kKnown; }
};

/// Bits above the width of a value's type mean nothing: readers drop them.
struct Register {
  Lanes values{};
  Doubt doubt;

  std::uint64_t operator[](unsigned lane) const { return values[lane]; }
  Mask truth() const {
    Mask mask = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) mask |= (values[lane] & 1) << lane;
    return mask;
  }
};

/// What the warps of the running block share.
struct Block {
  const Program& program;
  Memory& memory;
  Observer& observer;
  ThreadPlace place;
  Segment parameters;
  Segment shared;
  Work work;
};

struct Warp {
  Block& block;
  unsigned number = 0;
  Mask live = 0;        ///< The lanes that exist and have not exited.
  bool yields = false;  ///< Set by a handler that waits for another warp.
  std::vector<Register> registers;
  Segment local;  ///< Program::local_bytes for each lane.

  const Register& source(const Instruction& in, unsigned i) const {
    return registers[in.sources[i]];
  }
  Register& target(const Instruction& in, unsigned i = 0) { return registers[in.targets[i]]; }

  /// The doubt of all the sources together.
  Doubt doubt_of_sources(const Instruction& in, Mask lanes) const {
    Doubt doubt;
    for (unsigned i = 0; i < in.source_count; ++i) doubt.add(source(in, i).doubt, lanes);
    return doubt;
  }

  /// Tells the observer if `decision` rests on an unknown value in any of `lanes`.
  void decide(const Instruction& in, Decision decision, const Register& value, Mask lanes) const {
    if ((value.doubt.lanes & lanes) != 0) block.observer.on_guess(in, decision, value.doubt.origin);
  }

  /// Throws a Fault that names the instruction, its line and the thread.
  [[noreturn]] void fault(const Instruction& in, unsigned lane, Fault::Kind kind,
                          const std::string& cause) const;
};

template <class Action>
void for_each_lane(Mask lanes, const Action& action) {
  for (; lanes != 0; lanes &= lanes - 1) action(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// target[lane] = value(lane), where `value` reads no other lane of the target.
template <class Value>
void assign(Register& target, Mask lanes, const Value& value) {
  if (lanes == kAllLanes) {
    Lanes result;  // Aliases no source, so the loop can be vectorised.
    for (unsigned lane = 0; lane < kWarpSize; ++lane) result[lane] = value(lane);
    target.values = result;
  } else {
    for_each_lane(lanes, [&](unsigned lane) { target.values[lane] = value(lane); });
  }
}

/// Reads the low bits of a register as an integer type, with no branch on the type.
struct Integer {
  unsigned bits;
  std::uint64_t mask;
  std::uint64_t sign;  ///< The sign bit, or 0 for an unsigned type.

  constexpr explicit Integer(Type type)
      : bits(type.bits()),
        mask(~std::uint64_t{0} >> (64 - bits)),
        sign(type.is_signed() ? std::uint64_t{1} << (bits - 1) : 0) {}

  /// Extended to 64 bits.
  std::uint64_t operator()(std::uint64_t value) const { return rank(value) - sign; }
  /// An unsigned number that orders as the value does.
  std::uint64_t rank(std::uint64_t value) const { return (value & mask) ^ sign; }
  bool is_negative(std::uint64_t value) const { return (value & sign) != 0; }
};

}  // namespace spatter::ptx
