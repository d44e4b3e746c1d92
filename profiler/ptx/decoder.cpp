#include "profiler/ptx/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::ptx {

void do_nothing(const Instruction& /*in*/, Warp& /*warp*/, Mask /*lanes*/) {}

Decoder::Decoder(const Statement& statement, Scopes& names, Storage& slots,
                 std::vector<Instruction>& code)
    : scopes(names),
      storage(slots),
      statement_(statement),
      code_(code),
      modifiers_(statement.modifiers) {
  instruction.statement = &statement;
  if (statement.guard.empty()) return;
  Operand guard;
  guard.kind = Operand::Kind::kName;
  guard.name = statement.guard;
  instruction.guard = target(guard);
  instruction.guard_negated = statement.guard_negated;
}

bool Decoder::has(std::string_view modifier) const {
  return std::find(modifiers_.begin(), modifiers_.end(), modifier) != modifiers_.end();
}

bool Decoder::take(std::string_view modifier) { return std::erase(modifiers_, modifier) > 0; }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& choice : choices) {
    if (take(choice)) return &choice - choices.begin();
  }
  return std::nullopt;
}

unsigned Decoder::take_required(std::initializer_list<std::string_view> choices) {
  const auto choice = take_one_of(choices);
  if (!choice) refuse();
  return *choice;
}

void Decoder::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

void Decoder::ignore_ordering() {
  ignore({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "mmio", "cta", "cluster",
          "gpu", "sys"});
}

bool Decoder::has_real_type() const {
  return std::any_of(modifiers_.begin(), modifiers_.end(), [](std::string_view modifier) {
    return type_named(modifier).value_or(kB32).is_real();
  });
}

Type Decoder::take_type() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    const auto type = type_named(*modifier);
    if (!type || type->bytes > 8 || type->kind == Type::Kind::kOpaque) continue;
    modifiers_.erase(modifier);
    return *type;
  }
  refuse("it lacks a type that the interpreter knows");
}

Space Decoder::take_space() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    const auto space = space_named(*modifier);
    if (!space || *space == Space::kRegister) continue;
    modifiers_.erase(modifier);
    return *space;
  }
  return Space::kGeneric;
}

void Decoder::take_real_modifiers() {
  instruction.rounding = static_cast<Rounding>(take_one_of({"rn", "rz", "rm", "rp"}).value_or(0));
  instruction.flush = take("ftz");
  instruction.saturate = take("sat");
}

void Decoder::expect_operands(std::size_t least, std::size_t most) const {
  if (operand_count() < least) refuse("it has too few operands");
  if (operand_count() > most) refuse("it has too many operands");
}

const Operand& Decoder::operand(std::size_t i) const {
  if (i >= operand_count()) refuse("it has too few operands");
  return statement_.operands[i];
}

std::span<const Operand> Decoder::elements(std::size_t i) const {
  const Operand& whole = operand(i);
  if (whole.kind == Operand::Kind::kList) return whole.items;
  return {&whole, 1};
}

Symbol Decoder::symbol(const Operand& operand) {
  if (operand.kind != Operand::Kind::kName) refuse("an operand has the wrong form");
  if (const auto special = storage.special(operand.name, operand.component)) {
    return {Space::kRegister, *special, 4};
  }
  const auto found = scopes.find(operand.name);
  if (!found && storage.module().functions.contains(operand.name)) {
    refuse("it takes the address of a function");
  }
  if (!found)
    refuse(fmt::format("{} is neither declared nor a known special register",
                       in_quotes(operand.name)));
  if (!operand.component.empty() || (found->space == Space::kRegister && found->bytes > 8)) {
    refuse(fmt::format("{} is a vector or a register of over 64 bits", in_quotes(operand.name)));
  }
  return *found;
}

Slot Decoder::source(const Operand& operand, Type type) {
  if (operand.kind == Operand::Kind::kInteger || operand.kind == Operand::Kind::kSingle ||
      operand.kind == Operand::Kind::kDouble) {
    return storage.literal(literal_bits(operand, type));
  }
  const Slot slot = symbol(operand).slot;
  if (operand.value == 0 && !operand.negated) return slot;
  const Slot result = storage.new_slot();
  emit(operand.negated ? equality_step(step(), kPredicate, result, slot, kZero)
                       : add_step(step(), result, slot, storage.literal(operand.value)));
  return result;
}

Slot Decoder::target(const Operand& operand) {
  if (operand.name == "_") return kDiscard;
  const Symbol found = symbol(operand);
  if (found.space != Space::kRegister || operand.value != 0 || operand.negated ||
      storage.special(operand.name, operand.component)) {
    refuse(fmt::format("{} is no register that can be written", in_quotes(operand.name)));
  }
  return found.slot;
}

void Decoder::take_operands(std::size_t count, Type source_type) {
  expect_operands(count + 1, count + 1);
  const bool may_pair =
      opcode() == "setp" || opcode() == "shfl" || opcode() == "match" || opcode() == "elect";
  if (may_pair && operand(0).kind == Operand::Kind::kPair) {
    for (const Operand& item : operand(0).items) instruction.add_target(target(item));
  } else {
    instruction.add_target(target(operand(0)));
    instruction.targets[1] = kDiscard;
  }
  for (std::size_t i = 1; i <= count; ++i) instruction.add_source(source(operand(i), source_type));
}

Decoder::Address Decoder::address(const Operand& operand, Space space) {
  if (operand.kind != Operand::Kind::kAddress || operand.items.size() != 1) {
    refuse("it lacks an address in brackets");
  }
  const Operand& inside = operand.items[0];
  if (inside.kind == Operand::Kind::kInteger) return {space, kZero, inside.value};
  const Symbol base = symbol(inside);
  if (base.space != Space::kRegister) space = base.space;
  return {space, base.slot, inside.value};
}

void Decoder::take_address(const Operand& operand, Space space) {
  const Address found = address(operand, space);
  instruction.space = found.space;
  instruction.offset = found.offset;
  instruction.add_source(found.base);
}

Instruction Decoder::step() const {
  Instruction result;
  result.counted = false;
  result.guard = instruction.guard;
  result.guard_negated = instruction.guard_negated;
  result.statement = &statement_;
  return result;
}

void Decoder::finish() {
  if (!modifiers_.empty())
    refuse(fmt::format("the modifier {} is unknown", in_quotes(modifiers_[0])));
  emit(instruction);
}

void Decoder::refuse(std::string_view why) const {
  throw InputError(fmt::format("{}: the instruction {} is not supported{}{}",
                               storage.module().place(statement_.line),
                               in_quotes(statement_.spelling()), why.empty() ? "" : ": ", why));
}

}  // namespace spatter::ptx
