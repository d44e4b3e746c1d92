#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profiler/ptx/program.hpp"

namespace spatter::ptx {

/// A register, or a variable whose address in `space` the slot holds.
struct Symbol {
  Space space = Space::kRegister;
  Slot slot = kZero;
  std::uint64_t bytes = 0;
};

/// Gives out a program's slots and its shared, local and parameter memory. Functions cannot
/// recurse, so each has registers and local memory of its own, and there is no stack.
class Storage {
 public:
  explicit Storage(Program& program) : program_(program) {}

  Slot new_slot() { return program_.slot_count++; }
  Slot literal(std::uint64_t bits);
  std::optional<Slot> special(std::string_view name, std::string_view component);

  /// Where `variable` lies. A function's .param variables lie in local memory.
  Symbol place(const Variable& variable);
  Symbol place_kernel_parameter(const Variable& variable);

  /// Lays out shared memory: the kernel's own arrays in the order of their declarations, then the
  /// module's, then the dynamic part.
  void finish();

  const Module& module() const { return *program_.module; }

 private:
  std::uint64_t reserve(std::uint64_t& used, const Variable& variable, std::uint64_t most) const;
  Symbol allocate(const Variable& variable);

  Program& program_;
  std::unordered_map<std::uint64_t, Slot> literals_;
  std::unordered_map<const Variable*, Symbol> placed_;
  std::vector<std::pair<const Variable*, Slot>> static_shared_;
  Slot dynamic_shared_ = kZero;
  std::string_view dynamic_name_;
  std::uint64_t dynamic_alignment_ = 16;
};

/// The names in force at one point of a function's body.
class Scopes {
 public:
  Scopes(const Function& function, Storage& storage);

  /// Takes note of the next statement of the body.
  void enter(const Statement& statement);

  std::optional<Symbol> find(std::string_view name);
  /// The label or jump table of that name, which may come later; or null.
  const Statement* find_label(std::string_view name) const;

 private:
  struct Scope {
    std::map<std::string_view, const Variable*> variables;
    std::map<std::string_view, const Variable*> ranges;  // %r<5>
    std::unordered_map<std::string_view, Symbol> symbols;
    std::map<std::string_view, const Statement*> labels;
  };

  std::optional<Symbol> find_in(Scope& scope, std::string_view name);

  const Function& function_;
  Storage& storage_;
  std::vector<Scope> scopes_;  // In the order in which they open.
  std::vector<std::size_t> open_;
  std::size_t opened_ = 0;
};

}  // namespace spatter::ptx
