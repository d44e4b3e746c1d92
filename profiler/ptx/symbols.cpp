#include "profiler/ptx/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::ptx {
namespace {

// Above what any GPU has, so that no real kernel is refused.
constexpr std::uint64_t kMostSharedBytes = 1 << 20;
constexpr std::uint64_t kMostLocalBytes = 1 << 20;
constexpr std::uint64_t kMostParameterBytes = 1 << 16;

using Place = const ThreadPlace&;
using Value = std::uint64_t;

Value lane_bit(Place p) { return Value{1} << p.thread % kWarpSize; }

constexpr SpecialRegister kSpecialRegisters[] = {
    {"%tid", "x", [](Place p) -> Value { return p.thread % p.block.x; }},
    {"%tid", "y", [](Place p) -> Value { return p.thread / p.block.x % p.block.y; }},
    {"%tid", "z", [](Place p) -> Value { return p.thread / p.block.x / p.block.y; }},
    {"%ntid", "x", [](Place p) -> Value { return p.block.x; }},
    {"%ntid", "y", [](Place p) -> Value { return p.block.y; }},
    {"%ntid", "z", [](Place p) -> Value { return p.block.z; }},
    {"%ctaid", "x", [](Place p) -> Value { return p.block_index.x; }},
    {"%ctaid", "y", [](Place p) -> Value { return p.block_index.y; }},
    {"%ctaid", "z", [](Place p) -> Value { return p.block_index.z; }},
    {"%nctaid", "x", [](Place p) -> Value { return p.grid.x; }},
    {"%nctaid", "y", [](Place p) -> Value { return p.grid.y; }},
    {"%nctaid", "z", [](Place p) -> Value { return p.grid.z; }},
    {"%laneid", "", [](Place p) -> Value { return p.thread % kWarpSize; }},
    {"%warpid", "", [](Place p) -> Value { return p.thread / kWarpSize; }},
    {"%lanemask_eq", "", lane_bit},
    {"%lanemask_lt", "", [](Place p) { return lane_bit(p) - 1; }},
    {"%lanemask_le", "", [](Place p) { return 2 * lane_bit(p) - 1; }},
    {"%lanemask_ge", "", [](Place p) { return ~(lane_bit(p) - 1); }},
    {"%lanemask_gt", "", [](Place p) { return ~(2 * lane_bit(p) - 1); }},
    {"%dynamic_smem_size", "", [](Place p) { return p.dynamic_shared_bytes; }},
};

}  // namespace

Slot Storage::literal(std::uint64_t bits) {
  if (bits == 0) return kZero;
  const auto [entry, is_new] = literals_.try_emplace(bits, program_.slot_count);
  if (is_new) program_.literals.emplace_back(new_slot(), bits);
  return entry->second;
}

std::optional<Slot> Storage::special(std::string_view name, std::string_view component) {
  for (const SpecialRegister& special : kSpecialRegisters) {
    if (special.name != name || special.component != component) continue;
    for (const auto& [slot, known] : program_.specials) {
      if (known == &special) return slot;
    }
    return program_.specials.emplace_back(new_slot(), &special).first;
  }
  return std::nullopt;
}

std::uint64_t Storage::reserve(std::uint64_t& used, const Variable& variable,
                               std::uint64_t most) const {
  const std::uint64_t offset = round_up(used, variable.alignment);
  used = offset + variable.bytes;
  if (used > most) {
    throw InputError(fmt::format("{}: {} does not fit in the {} of its state space",
                                 module().place(variable.line), in_quotes(variable.name),
                                 format_bytes(static_cast<double>(most))));
  }
  return offset;
}

Symbol Storage::allocate(const Variable& variable) {
  Symbol symbol{variable.space, kZero, variable.bytes};
  if (variable.space == Space::kRegister) {
    symbol.slot = new_slot();
  } else if (variable.space == Space::kGlobal || variable.space == Space::kConstant) {
    symbol.slot = program_.variables.emplace_back(new_slot(), &variable).first;
  } else if (variable.space != Space::kShared) {
    symbol.space = Space::kLocal;
    symbol.slot = literal(reserve(program_.local_bytes, variable, kMostLocalBytes));
  } else if (variable.bytes > 0) {
    symbol.slot = static_shared_.emplace_back(&variable, new_slot()).second;
  } else {
    if (dynamic_shared_ == kZero) dynamic_shared_ = new_slot();
    dynamic_alignment_ = std::max(dynamic_alignment_, variable.alignment);
    dynamic_name_ = variable.name;
    symbol.slot = dynamic_shared_;
  }
  return symbol;
}

Symbol Storage::place(const Variable& variable) {
  const auto known = placed_.find(&variable);
  if (known != placed_.end()) return known->second;
  return placed_[&variable] = allocate(variable);
}

Symbol Storage::place_kernel_parameter(const Variable& variable) {
  const std::uint64_t offset = reserve(program_.parameter_bytes, variable, kMostParameterBytes);
  const Slot slot = program_.literals.emplace_back(new_slot(), offset).first;
  program_.parameters.push_back({&variable, offset, slot});
  return placed_[&variable] = {Space::kParameter, slot, variable.bytes};
}

// As ptxas does, which decides the accesses that are aligned.
void Storage::finish() {
  std::ranges::stable_sort(static_shared_, {}, [&](const auto& item) {
    const auto global = module().variables.find(item.first->name);
    return std::tuple(global != module().variables.end() && &global->second == item.first,
                      item.first->line, item.first->name.data());
  });
  for (const auto& [variable, slot] : static_shared_) {
    const std::uint64_t offset = reserve(program_.shared_bytes, *variable, kMostSharedBytes);
    program_.literals.emplace_back(slot, offset);
    program_.shared_arrays.push_back({variable->name, offset});
  }
  if (dynamic_shared_ == kZero) return;
  program_.shared_bytes = round_up(program_.shared_bytes, dynamic_alignment_);
  program_.literals.emplace_back(dynamic_shared_, program_.shared_bytes);
  program_.shared_arrays.push_back({dynamic_name_, program_.shared_bytes});
}

Scopes::Scopes(const Function& function, Storage& storage)
    : function_(function), storage_(storage) {
  for (const Statement& statement : function.body) {
    if (statement.kind == Statement::Kind::kOpen) {
      open_.push_back(scopes_.size());
      scopes_.emplace_back();
    } else if (statement.kind == Statement::Kind::kClose) {
      open_.pop_back();
    } else if (statement.kind == Statement::Kind::kLabel ||
               statement.kind == Statement::Kind::kJumpTable) {
      if (!scopes_[open_.back()].labels.emplace(statement.name, &statement).second) {
        throw InputError(fmt::format("{}: the label {} is defined twice",
                                     storage.module().place(statement.line),
                                     in_quotes(statement.name)));
      }
    }
  }
  for (const Variable& result : function.results) scopes_[0].variables[result.name] = &result;
  for (const Variable& parameter : function.parameters) {
    scopes_[0].variables[parameter.name] = &parameter;
  }
}

void Scopes::enter(const Statement& statement) {
  if (statement.kind == Statement::Kind::kOpen) {
    open_.push_back(opened_++);
  } else if (statement.kind == Statement::Kind::kClose) {
    open_.pop_back();
  } else if (statement.kind == Statement::Kind::kDeclaration) {
    const Variable& variable = function_.variables[statement.variable];
    Scope& scope = scopes_[open_.back()];
    (variable.numbered > 0 ? scope.ranges : scope.variables)[variable.name] = &variable;
  }
}

// Storage is given on first use, so that %r<1000000000> costs nothing.
std::optional<Symbol> Scopes::find_in(Scope& scope, std::string_view name) {
  if (const auto known = scope.symbols.find(name); known != scope.symbols.end())
    return known->second;
  if (const auto declared = scope.variables.find(name); declared != scope.variables.end()) {
    return storage_.place(*declared->second);
  }
  constexpr std::size_t kMostDigits = 12;
  for (std::size_t digits = 1; digits < name.size() && digits <= kMostDigits; ++digits) {
    const std::size_t stem = name.size() - digits;
    std::uint64_t number = 0;
    if (std::from_chars(name.begin() + stem, name.end(), number).ptr != name.end()) break;
    const auto range = scope.ranges.find(name.substr(0, stem));
    if (range != scope.ranges.end() && number < range->second->numbered) {
      return scope.symbols[name] = {Space::kRegister, storage_.new_slot(), range->second->bytes};
    }
  }
  return std::nullopt;
}

std::optional<Symbol> Scopes::find(std::string_view name) {
  for (auto scope = open_.rbegin(); scope != open_.rend(); ++scope) {
    if (const auto symbol = find_in(scopes_[*scope], name)) return symbol;
  }
  const auto& variables = storage_.module().variables;
  const auto variable = variables.find(name);
  if (variable == variables.end()) return std::nullopt;
  return storage_.place(variable->second);
}

const Statement* Scopes::find_label(std::string_view name) const {
  for (auto scope = open_.rbegin(); scope != open_.rend(); ++scope) {
    const auto& labels = scopes_[*scope].labels;
    if (const auto label = labels.find(name); label != labels.end()) return label->second;
  }
  return nullptr;
}

}  // namespace spatter::ptx
