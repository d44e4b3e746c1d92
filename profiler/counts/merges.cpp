#include "profiler/counts/merges.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "profiler/counts/address_forms.hpp"
#include "profiler/counts/loops.hpp"

namespace spatter::profiler {
namespace {

using ptx::Instruction;
using Flow = Instruction::Flow;
using Kind = Instruction::Kind;
using Role = Merge::Role;

constexpr unsigned kWidestAccess = 16;

// As many trips as can share one load of words.
constexpr std::size_t kTripsTried = 4;

bool has_modifier(const Instruction& in, std::initializer_list<std::string_view> some) {
  return std::ranges::find_first_of(in.statement->modifiers, some) != in.statement->modifiers.end();
}

bool may_reach_shared(const Instruction& in) {
  return in.flow >= Flow::kLoad && (in.space == ptx::Space::kShared ||
                                    in.space == ptx::Space::kGeneric || in.statement->name == "cp");
}

bool is_ordered(const Instruction& in) {
  return has_modifier(in, {"volatile", "relaxed", "acquire", "release"});
}

// No access to shared memory is moved past one of these.
bool is_fence(const Instruction& in) {
  const std::string_view opcode = in.statement->name;
  return in.kind == Kind::kCall || in.kind == Kind::kReturn || opcode == "bar" ||
         opcode == "barrier" || opcode == "membar" || opcode == "fence" || opcode == "cp" ||
         (may_reach_shared(in) && (in.flow == Flow::kUpdate || is_ordered(in)));
}

// ptxas expands these into code that calls a slow path.
bool hides_branch(const Instruction& in) {
  const std::string_view opcode = in.statement->name;
  if (opcode != "div" && opcode != "rem" && opcode != "rcp" && opcode != "sqrt") return false;
  return in.type.is_real() ? !has_modifier(in, {"approx", "full"}) : in.type.bytes == 8;
}

// Instructions on the same path are always run by the same lanes.
struct Path {
  std::size_t loop_edges = 0;   // The starts and ends of loops before it.
  std::size_t jumps = 0;        // The jumps that pass over it,
  std::size_t latest_jump = 0;  // and where the last of them stands.
  ptx::Slot guard = ptx::kZero;
  bool guard_negated = false;

  auto operator<=>(const Path&) const = default;
};

std::vector<Path> paths_of(const std::vector<Instruction>& code) {
  std::vector<std::size_t> loop_edges(code.size() + 1);
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].kind == Kind::kBranch && code[i].jump <= i)
      loop_edges[code[i].jump] = loop_edges[i + 1] = 1;
  }
  std::partial_sum(loop_edges.begin(), loop_edges.end(), loop_edges.begin());
  std::set<std::size_t> passing;
  std::multimap<std::size_t, std::size_t> landings;
  std::vector<Path> paths;
  paths.reserve(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    const Instruction& in = code[i];
    for (auto [jump, end] = landings.equal_range(i); jump != end; ++jump)
      passing.erase(jump->second);
    paths.push_back({loop_edges[i], passing.size(), passing.empty() ? 0 : *passing.rbegin(),
                     in.guard, in.guard_negated});
    const bool jumps_forward = in.kind == Kind::kBranch && in.jump > i;
    if (jumps_forward) landings.emplace(in.jump, i);
    if (jumps_forward || in.kind == Kind::kExit) passing.insert(i);
  }
  return paths;
}

struct Candidate {
  std::size_t instruction;
  unsigned begin;  // In the aligned bytes that it shares with its neighbours.
  unsigned bytes;
  Path path;
};

// The loads, or the stores, since the last instruction that they cannot be moved past.
class Neighbours {
 public:
  Neighbours(std::vector<Merge>& merges, bool loads) : merges_(merges), loads_(loads) {}

  void add(std::size_t position, const Instruction& in, const AddressForm& form, const Path& path) {
    const unsigned alignment = 1U << form.zeros;
    const unsigned bytes = in.type.bytes * (loads_ ? in.target_count : in.source_count - 1);
    if (in.type.bytes == 1 || bytes >= alignment) return;
    groups_[{form.base, form.constant / alignment, in.type.bytes}].push_back(
        {position, form.constant % alignment, bytes, path});
  }

  void settle() {
    for (const auto& [key, group] : groups_) settle(group, std::get<2>(key));
    groups_.clear();
  }

 private:
  using Group = std::vector<Candidate>;

  // Calls `action(members, bytes)` for each set of `group` that would make one wider access. A load
  // of 16 bytes may fetch 4 that nobody wants.
  template <class Action>
  void for_each_merge(Group group, const Action& action) const {
    for (unsigned width = kWidestAccess; width >= 4; width /= 2) {
      for (unsigned begin = 0; begin < kWidestAccess; begin += width) {
        const auto is_inside = [&](const Candidate& c) {
          return c.bytes < width && c.begin / width == begin / width;
        };
        Group members;
        std::ranges::copy_if(group, std::back_inserter(members), is_inside);
        std::uint32_t wanted = 0;
        for (const Candidate& c : members) wanted |= ((1U << c.bytes) - 1) << c.begin;
        const unsigned spare = loads_ && width == kWidestAccess ? 4 : 0;
        if (std::popcount(wanted) + spare < width) continue;
        action(members, width);
        std::erase_if(group, is_inside);
      }
    }
  }

  void settle(const Group& group, unsigned element_bytes) {
    std::map<Path, Group> paths;
    for (const Candidate& c : group) paths[c.path].push_back(c);
    for (const auto& [path, members] : paths) {
      if (element_bytes < 4) break;
      for_each_merge(members, [&](const Group& merged, unsigned bytes) {
        for (const Candidate& c : merged) merges_[c.instruction].role = Role::kAbsorbed;
        merges_[merged[0].instruction] = {Role::kLeads, static_cast<std::uint8_t>(bytes)};
      });
    }
    // ptxas merges only some 16-bit elements, and on two paths only if it can make them one.
    for_each_merge(group, [&](const Group& merged, unsigned bytes) {
      const auto is_apart = [&](const Candidate& c) { return c.path != merged[0].path; };
      if (element_bytes >= 4 && std::ranges::none_of(merged, is_apart)) return;
      for (const Candidate& c : merged) {
        Merge& merge = merges_[c.instruction];
        merge.is_unsure = merge.bytes < bytes;
      }
    });
  }

  std::vector<Merge>& merges_;
  bool loads_;
  // By base, aligned bytes and size of an element.
  std::map<std::tuple<std::uint32_t, std::uint32_t, unsigned>, Group> groups_;
};

std::vector<Merge> merges_in(const std::vector<Instruction>& code,
                             const std::vector<OperandForms>& forms) {
  std::vector<Merge> merges(code.size());
  const std::vector<Path> paths = paths_of(code);
  Neighbours loads(merges, true);
  Neighbours stores(merges, false);
  for (std::size_t i = 0; i < code.size(); ++i) {
    const Instruction& in = code[i];
    // A load is moved up past a branch, but no store is moved down past one.
    if (i > 0 && paths[i].latest_jump != paths[i - 1].latest_jump) stores.settle();
    if (is_fence(in) || hides_branch(in)) {
      loads.settle();
      stores.settle();
    } else if (may_reach_shared(in)) {
      const bool is_load = in.flow == Flow::kLoad;
      (is_load ? stores : loads).settle();
      if (in.space == ptx::Space::kShared)
        (is_load ? loads : stores).add(i, in, forms[i][0], paths[i]);
    }
  }
  loads.settle();
  stores.settle();
  return merges;
}

}  // namespace

std::vector<std::vector<Merge>> merges_of(const ptx::Program& program) {
  const std::vector<Instruction>& code = program.code;
  std::vector<std::vector<Merge>> merges(code.size());
  if (program.shared_arrays.empty() || program.module->is_debug) return merges;

  std::vector<Loop> loops = unrollable_loops(code);
  for (Loop& loop : loops) loop.copies = kTripsTried;
  const Unrolled peeled = unroll(code, loops, true);
  const std::vector<OperandForms> peeled_forms = operand_forms(program, peeled.code);
  std::vector<Loop> small;
  std::vector<Loop> large;
  for (const Loop& loop : loops) {
    const Trips trips = trips_of(loop, code, peeled, peeled_forms);
    if (trips.count && is_surely_unrolled(code, loop, *trips.count)) {
      small.push_back({loop.head, loop.back, *trips.count});
    } else if (trips.is_constant) {
      large.push_back(loop);
    }
  }

  const Unrolled unrolled = unroll(code, small, false);
  const std::vector<Merge> found = merges_in(unrolled.code, operand_forms(program, unrolled.code));
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].space != ptx::Space::kShared) continue;
    for (const std::uint32_t place : unrolled.places[i]) merges[i].push_back(found[place]);
  }
  // An access of a large loop is unsure if unrolling would merge it further.
  const std::vector<Merge> if_unrolled = merges_in(peeled.code, peeled_forms);
  for (const Loop& loop : large) {
    for (std::size_t i = loop.head; i < loop.back; ++i) {
      for (Merge& merge : merges[i]) {
        merge.is_unsure |= std::ranges::any_of(peeled.places[i], [&](std::uint32_t place) {
          const Merge& other = if_unrolled[place];
          return other.is_unsure || other.role > merge.role || other.bytes > merge.bytes;
        });
      }
    }
  }
  return merges;
}

}  // namespace spatter::profiler
