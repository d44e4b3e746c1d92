#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profiler/ptx/program.hpp"
#include "profiler/ptx/symbols.hpp"

namespace spatter::ptx {

/// One statement on its way to becoming `instruction`. The family that knows its opcode takes the
/// modifiers that it understands; one that is left over makes the instruction unsupported.
class Decoder {
 public:
  Decoder(const Statement& statement, Scopes& scopes, Storage& storage,
          std::vector<Instruction>& code);

  std::string_view opcode() const { return statement_.name; }

  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// The place in `choices` of the one that was there.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> choices);
  unsigned take_required(std::initializer_list<std::string_view> choices);
  /// Drops modifiers that cannot change a result here, such as cache hints.
  void ignore(std::initializer_list<std::string_view> modifiers);
  /// Drops .volatile, .acquire, .gpu and the like: memory is sequentially consistent here.
  void ignore_ordering();
  void ignore_all() { modifiers_.clear(); }
  bool has_real_type() const;
  /// The first type that is left.
  Type take_type();
  Space take_space();
  /// Takes .rn, .rz, .rm or .rp, .ftz and .sat.
  void take_real_modifiers();

  std::size_t operand_count() const { return statement_.operands.size(); }
  void expect_operands(std::size_t least, std::size_t most) const;
  const Operand& operand(std::size_t i) const;
  /// The elements of {a, b}, or the operand alone.
  std::span<const Operand> elements(std::size_t i) const;

  Symbol symbol(const Operand& operand);
  Slot source(const Operand& operand, Type type);
  Slot target(const Operand& operand);
  /// Makes operand 0 the target, or two if it is `d|p`, and the next `count` the sources.
  void take_operands(std::size_t count, Type source_type);

  struct Address {
    Space space;
    Slot base;
    std::uint64_t offset;
  };
  Address address(const Operand& operand, Space space);
  /// Makes it the first source.
  void take_address(const Operand& operand, Space space);

  /// A blank instruction under the statement's guard.
  Instruction step() const;
  /// Adds a step that runs before `instruction`.
  void emit(const Instruction& step) { code_.push_back(step); }
  /// Adds `instruction` itself.
  void finish();

  [[noreturn]] void refuse(std::string_view why = {}) const;

  Scopes& scopes;
  Storage& storage;
  Instruction instruction;

 private:
  const Statement& statement_;
  std::vector<Instruction>& code_;
  std::vector<std::string_view> modifiers_;
};

// The families of instructions. Each returns false for an opcode that is not its own.
bool decode_integer(Decoder& decoder);
bool decode_real_arithmetic(Decoder& decoder);
bool decode_comparison(Decoder& decoder);
bool decode_conversion(Decoder& decoder);
bool decode_move(Decoder& decoder);
bool decode_async(Decoder& decoder);
bool decode_memory(Decoder& decoder);
bool decode_matrix(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_barrier(Decoder& decoder);

/// A call of vprintf.
void decode_print(Decoder& decoder);

// Steps that other instructions are made of; `step` comes from Decoder::step().
Instruction add_step(Instruction step, Slot target, Slot a, Slot b);
Instruction equality_step(Instruction step, Type type, Slot target, Slot a, Slot b);
/// Copies between two registers or local variables of the same size.
Instruction transfer_step(Instruction step, const Symbol& to, const Symbol& from);

/// The handler of instructions that have no effect here.
void do_nothing(const Instruction& in, Warp& warp, Mask lanes);

}  // namespace spatter::ptx
