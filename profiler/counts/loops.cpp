#include "profiler/counts/loops.hpp"

#include <algorithm>
#include <utility>

namespace spatter::profiler {
namespace {

using ptx::Instruction;
using Code = std::vector<Instruction>;

constexpr std::size_t kLongestLoop = 1024;
constexpr std::int64_t kMostTrips = 256;

bool is_branch(const Instruction& in) { return in.kind == Instruction::Kind::kBranch; }

// Whether a branch of `loop` ends a trip or leaves the loop.
bool steers(const Instruction& in, const Loop& loop) {
  return is_branch(in) && (in.jump <= loop.head || in.jump >= loop.back);
}

// The outcome of a setp whose first operand is `difference` above its second.
std::optional<bool> outcome_of(const ptx::Statement& setp, std::int64_t difference) {
  const std::string_view test = setp.modifiers.size() == 2 ? setp.modifiers[0] : "";
  if (test == "eq" || test == "ne") return (difference == 0) == (test == "eq");
  if (test == "lt" || test == "ge") return (difference < 0) == (test == "lt");
  if (test == "gt" || test == "le") return (difference > 0) == (test == "gt");
  return {};
}

std::optional<std::int64_t> difference_of(const OperandForms& operands) {
  if (operands[0].base != operands[1].base) return {};
  return static_cast<std::int32_t>(operands[0].constant - operands[1].constant);
}

// As far as the branch at `place` decides them.
Trips trips_by(std::size_t place, const Loop& loop, const Code& code, const Unrolled& peeled,
               const std::vector<OperandForms>& forms) {
  const Instruction& branch = code[place];
  std::size_t test = place;
  while (test > loop.head && code[test].targets[0] != branch.guard) --test;
  const ptx::Statement& setp = *code[test].statement;
  if (code[test].targets[0] != branch.guard || setp.name != "setp") return {};
  const auto first = difference_of(forms[peeled.places[test][0]]);
  const auto second = difference_of(forms[peeled.places[test][1]]);
  if (!first || !second || first == second) return {};
  const bool goes_on_if = (branch.jump == loop.back) != branch.guard_negated;
  for (std::int64_t trip = 0; trip < kMostTrips; ++trip) {
    if (outcome_of(setp, *first + trip * (*second - *first)) == !goes_on_if)
      return {true, trip + 1};
  }
  return {true, {}};
}

}  // namespace

std::vector<Loop> unrollable_loops(const Code& code) {
  std::vector<Loop> loops;
  std::size_t free = 0;  // No loop ends here or later.
  for (std::size_t back = 0; back < code.size(); ++back) {
    if (!is_branch(code[back]) || code[back].jump > back) continue;
    const Loop loop{code[back].jump, back};
    for (auto inner = loops.rbegin(); inner != loops.rend() && inner->head >= loop.head; ++inner)
      inner->is_nested = true;
    if (loop.head < std::exchange(free, back + 1) || loop.size() > kLongestLoop) continue;
    const auto body = std::span(code).subspan(loop.head, loop.size());
    if (std::ranges::count(body, ptx::Space::kShared, &Instruction::space) > 0 &&
        std::ranges::none_of(body, &ptx::Statement::forbids_unrolling,
                             [](const Instruction& in) { return in.statement; })) {
      loops.push_back(loop);
    }
  }
  return loops;
}

Unrolled unroll(const Code& code, std::span<const Loop> loops, bool keeps_loops) {
  Unrolled result{{}, std::vector<std::vector<std::uint32_t>>(code.size())};
  std::vector<std::uint32_t> moved(code.size());  // Where a jump to each instruction goes.
  std::vector<std::size_t> jumps;
  const auto append = [&](std::size_t i, bool is_placed) {
    if (is_placed) result.places[i].push_back(result.code.size());
    if (is_branch(code[i])) jumps.push_back(result.code.size());
    result.code.push_back(code[i]);
  };
  // Aims the jumps that were appended after the first `kept`.
  const auto aim_jumps = [&](std::size_t kept) {
    for (; jumps.size() > kept; jumps.pop_back())
      result.code[jumps.back()].jump = moved[result.code[jumps.back()].jump];
  };
  const auto append_copy = [&](const Loop& loop, bool is_whole) {
    const std::size_t earlier_jumps = jumps.size();
    for (std::size_t i = loop.head; i <= loop.back; ++i) {
      moved[i] = result.code.size();
      if (is_whole || !steers(code[i], loop)) append(i, !is_whole);
    }
    if (!is_whole) aim_jumps(earlier_jumps);
  };
  for (std::size_t i = 0; i < code.size(); ++i) {
    const std::uint32_t start = moved[i] = result.code.size();
    if (loops.empty() || loops[0].head != i) {
      append(i, true);
      continue;
    }
    for (std::size_t copy = 0; copy < loops[0].copies; ++copy) append_copy(loops[0], false);
    if (keeps_loops) {
      append_copy(loops[0], true);
      aim_jumps(jumps.size() - 1);
    }
    moved[i] = start;
    i = loops[0].back;
    loops = loops.subspan(1);
  }
  aim_jumps(0);
  return result;
}

Trips trips_of(const Loop& loop, const Code& code, const Unrolled& peeled,
               const std::vector<OperandForms>& forms) {
  for (std::size_t i = loop.head; i < loop.back; ++i) {
    if (!steers(code[i], loop) || code[i].guard == ptx::kZero) continue;
    Trips trips = trips_by(i, loop, code, peeled, forms);
    if (!trips.is_constant) continue;
    const auto is_last_step = [](const Instruction& in) {
      return is_branch(in) && in.guard == ptx::kZero;
    };
    const auto diverts = [](const Instruction& in) {
      return (in.kind >= Instruction::Kind::kBranch && in.kind <= Instruction::Kind::kExit) ||
             (in.space == ptx::Space::kShared && in.guard != ptx::kZero);
    };
    if (std::any_of(&code[loop.head], &code[i], diverts) ||
        !std::all_of(&code[i + 1], &code[loop.back], is_last_step))
      trips.count.reset();
    return trips;
  }
  return {};
}

// The sizes are those up to which the ptxas of CUDA 13.0 unrolled loops of loads and multiply-adds.
bool is_surely_unrolled(const Code& code, const Loop& loop, std::size_t trips) {
  const auto loads = std::count_if(&code[loop.head], &code[loop.back], [](const Instruction& in) {
    return in.flow == Instruction::Flow::kLoad && in.space == ptx::Space::kShared;
  });
  const std::size_t most = loop.is_nested ? 560 + 112 * std::min<std::size_t>(loads, 16) : 384;
  return trips * loop.size() <= most;
}

}  // namespace spatter::profiler
