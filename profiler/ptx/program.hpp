#pragma once

// A kernel and the functions that it calls, decoded once so that warps can run it many times.

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "profiler/ptx/real.hpp"
#include "profiler/ptx/syntax.hpp"

namespace spatter::ptx {

inline constexpr unsigned kWarpSize = 32;

/// A set of a warp's lanes.
using Mask = std::uint32_t;
inline constexpr Mask kAllLanes = ~Mask{0};

/// A place in a warp's register file. Literals and special registers have one too.
using Slot = std::uint32_t;
inline constexpr Slot kZero = 0;     ///< Holds 0; stands for an operand that is absent.
inline constexpr Slot kDiscard = 1;  ///< Takes results that nobody wants.
inline constexpr Slot kCarry = 2;
inline constexpr Slot kFirstFreeSlot = 3;

struct Instruction;
struct Warp;
using Handler = void (*)(const Instruction&, Warp&, Mask);

struct Instruction {
  enum class Kind : std::uint8_t {
    kPure,        ///< `run` computes targets from sources, which also say whether they are known.
    kEffect,      ///< `run` does everything.
    kCollective,  ///< The same, once the lanes in `members` have all come.
    kBranch,      ///< To `jump`.
    kCall,        ///< To `jump`, with the way back in targets[0].
    kReturn,      ///< To sources[0].
    kExit,
    kBarrier,  ///< Number sources[0], of sources[1] threads. With a target, it counts sources[2].
    kArrive    ///< The same without waiting.
  };

  /// How an instruction hands on a pointer, for the search for a kernel's pointer parameters.
  enum class Flow : std::uint8_t {
    kNone,
    kMove,
    kSelect,
    kAdd,
    kMultiplyAdd,
    kToGlobal,
    kLoad,  ///< This and the next three have an address: sources[0] + offset.
    kStore,
    kUpdate,
    kCopy  ///< To sources[1].
  };

  Handler run = nullptr;
  Kind kind = Kind::kPure;
  Flow flow = Flow::kNone;
  bool counted = true;  ///< False for the steps that one statement is expanded into.
  bool guard_negated = false;
  Slot guard = kZero;  ///< kZero: there is none.
  std::uint8_t target_count = 0;
  std::uint8_t source_count = 0;
  Type type;
  Type source_type;
  Space space = Space::kGeneric;
  Rounding rounding = Rounding::kNearest;
  bool flush = false;
  bool saturate = false;
  std::uint32_t mode = 0;  ///< What it means is up to `run`.
  std::uint32_t jump = 0;
  Slot members = kZero;
  std::uint64_t offset = 0;
  std::array<Slot, 8> targets{};
  std::array<Slot, 9> sources{};
  const Statement* statement = nullptr;

  void add_target(Slot slot) { targets.at(target_count++) = slot; }
  void add_source(Slot slot) { sources.at(source_count++) = slot; }
};

/// Where a thread is: what special registers are computed from.
struct ThreadPlace {
  Dim3 grid;
  Dim3 block;
  Dim3 block_index;
  std::uint32_t thread = 0;
  std::uint64_t dynamic_shared_bytes = 0;
};

struct SpecialRegister {
  std::string_view name;
  std::string_view component;
  std::uint64_t (*value)(const ThreadPlace&);
};

struct Parameter {
  const Variable* declaration = nullptr;
  std::uint64_t offset = 0;  ///< In the kernel's block of parameters.
  Slot slot = kZero;         ///< Holds that offset.
};

struct SharedArray {
  std::string_view name;
  std::uint64_t offset = 0;
};

/// It points into its Module, which must outlive it.
struct Program {
  const Module* module = nullptr;
  const Function* kernel = nullptr;
  std::vector<Instruction> code;
  std::uint32_t entry = 0;

  Slot slot_count = kFirstFreeSlot;
  std::vector<std::pair<Slot, std::uint64_t>> literals;
  std::vector<std::pair<Slot, const SpecialRegister*>> specials;
  std::vector<std::pair<Slot, const Variable*>> variables;  ///< Their addresses.

  std::vector<Parameter> parameters;
  std::uint64_t parameter_bytes = 0;
  std::uint64_t shared_bytes = 0;          ///< Dynamic shared memory starts here.
  std::uint64_t local_bytes = 0;           ///< For each thread.
  std::vector<SharedArray> shared_arrays;  ///< In order of offset.
};

/// Throws InputError, with the instruction's name and line, for whatever cannot be run.
Program compile(const Module& module, const Function& kernel);

}  // namespace spatter::ptx
