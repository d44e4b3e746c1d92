#include "profiler/ptx/syntax.hpp"

#include <algorithm>

#include "profiler/ptx/real.hpp"
#include "text/text.hpp"

namespace spatter::ptx {

std::uint64_t literal_bits(const Operand& literal, Type type) {
  if (literal.kind == Operand::Kind::kInteger) {
    if (type == kPredicate) return literal.value != 0;
    if (!type.is_real() || type.is_half()) return literal.value;
    return encode_real(static_cast<double>(static_cast<std::int64_t>(literal.value)), type);
  }
  const Type written = literal.kind == Operand::Kind::kSingle ? kF32 : kF64;
  if (written.bytes == type.bytes) return literal.value;
  if (!type.is_real()) type = type.bytes == 8 ? kF64 : kF32;
  return encode_real(decode_real(literal.value, written), type);
}

std::string Statement::spelling() const {
  std::string result(name);
  for (const std::string_view modifier : modifiers) result.append(".").append(modifier);
  return result;
}

void Module::declare(Variable variable) {
  Variable& known = variables[variable.name];
  if (known.initial.empty() && variable.bytes >= known.bytes) known = std::move(variable);
}

std::vector<const Function*> Module::kernels() const {
  std::vector<const Function*> result;
  for (const auto& [name, function] : functions) {
    if (function.is_kernel) result.push_back(&function);
  }
  std::sort(result.begin(), result.end(),
            [](const Function* a, const Function* b) { return a->name.data() < b->name.data(); });
  return result;
}

std::string Module::place(std::uint32_t line) const {
  return printable(file) + ":" + std::to_string(line);
}

}  // namespace spatter::ptx
