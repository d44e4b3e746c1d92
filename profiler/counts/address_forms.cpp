#include "profiler/counts/address_forms.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <tuple>

namespace spatter::profiler {
namespace {

using ptx::Instruction;
using ptx::Slot;

constexpr unsigned kMostZeros = AddressForm::kMostZeros;

// Each pass over the code carries a fact once round a loop. Real kernels need two or three.
constexpr int kMostPasses = 16;

unsigned zeros_of(std::uint32_t constant) {
  return std::min<unsigned>(std::countr_zero(constant), kMostZeros);
}

unsigned zeros_of(const AddressForm& form) { return std::min(form.zeros, zeros_of(form.constant)); }

AddressForm constant_form(std::uint64_t value) {
  return {0, kMostZeros, static_cast<std::uint32_t>(value)};
}

// Goes through the code in order. Where paths join, a register that is set in several places
// becomes a new base. Like ptxas, this then knows only the zeros that all its values have.
class FormFinder {
 public:
  explicit FormFinder(const ptx::Program& program)
      : program_(program),
        values_(program.slot_count),
        writers_(program.slot_count),
        common_zeros_(program.slot_count, kMostZeros),
        is_join_(program.code.size() + 1) {
    for (const Instruction& in : program.code) {
      for (unsigned i = 0; i < in.target_count; ++i) ++writers_[in.targets[i]];
      if (in.kind == Instruction::Kind::kBranch) is_join_[in.jump] = true;
    }
  }

  std::vector<AddressForm> find() {
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const std::vector<unsigned> assumed = common_zeros_;
      std::vector<AddressForm> forms = walk();
      if (assumed == common_zeros_) return forms;
    }
    std::ranges::fill(common_zeros_, 0);
    return walk();
  }

 private:
  enum class Operation : std::uint8_t { kSum, kMultiple };

  struct Value {
    std::optional<AddressForm> form;
    std::size_t joins = 0;  // Those that came before it was set.
  };

  std::vector<AddressForm> walk() {
    std::ranges::fill(values_, Value());
    bases_.clear();
    values_[ptx::kZero].form = constant_form(0);
    for (const auto& [slot, bits] : program_.literals) values_[slot].form = constant_form(bits);
    std::vector<AddressForm> forms;
    forms.reserve(program_.code.size());
    for (const Instruction& in : program_.code) {
      joins_ += is_join_[forms.size()];
      forms.push_back(sum(read(in.sources[0]), constant_form(in.offset)));
      for (unsigned i = 0; i < in.target_count; ++i) write(in, in.targets[i], result_of(in));
    }
    return forms;
  }

  AddressForm read(Slot slot) {
    Value& value = values_[slot];
    const bool has_several = writers_[slot] > 1;
    if (!value.form || (has_several && value.joins != joins_))
      value = {unknown(has_several ? common_zeros_[slot] : 0), joins_};
    return *value.form;
  }

  void write(const Instruction& in, Slot slot, const AddressForm& form) {
    values_[slot] = {form, joins_};
    if (writers_[slot] == 1) return;
    common_zeros_[slot] = std::min(common_zeros_[slot], zeros_of(form));
    if (in.guard != ptx::kZero) values_[slot] = {};
  }

  AddressForm unknown(unsigned zeros) { return {++last_base_, std::min(zeros, kMostZeros), 0}; }

  std::uint32_t base_of(Operation operation, std::uint32_t a, std::uint32_t b) {
    return bases_.try_emplace({operation, a, b}, ++last_base_).first->second;
  }

  AddressForm sum(const AddressForm& a, const AddressForm& b) {
    const auto [low, high] = std::minmax(a.base, b.base);
    return {low == 0 ? high : base_of(Operation::kSum, low, high), std::min(a.zeros, b.zeros),
            a.constant + b.constant};
  }

  AddressForm product(AddressForm a, AddressForm b) {
    if (a.base == 0) std::swap(a, b);
    if (b.base != 0) return unknown(zeros_of(a) + zeros_of(b));
    return {a.base == 0 ? 0 : base_of(Operation::kMultiple, a.base, b.constant),
            std::min(a.zeros + zeros_of(b), kMostZeros), a.constant * b.constant};
  }

  // Compilers write x | 1 for x + 1 where x is even.
  AddressForm either(AddressForm a, AddressForm b) {
    if (a.base == 0) std::swap(a, b);
    if (b.base == 0 && b.constant >> a.zeros == 0)
      return {a.base, a.zeros, a.constant | b.constant};
    return unknown(std::min(zeros_of(a), zeros_of(b)));
  }

  AddressForm result_of(const Instruction& in) {
    if (in.kind != Instruction::Kind::kPure || in.target_count != 1) return unknown(0);
    const AddressForm a = read(in.sources[0]);
    const AddressForm b = read(in.sources[1]);
    if (in.flow == Instruction::Flow::kAdd) return sum(a, b);
    if (in.flow == Instruction::Flow::kMove) return a;
    const auto has = [&](std::string_view modifier) {
      return std::ranges::count(in.statement->modifiers, modifier) > 0;
    };
    if (!in.counted || in.type.is_real() || in.type.bytes < 4 || has("hi") || has("sat"))
      return unknown(0);
    const std::string_view opcode = in.statement->name;
    if (opcode == "add") return sum(a, b);
    if (opcode == "sub") return sum(a, product(b, constant_form(-1)));
    if (opcode == "mul" || opcode == "mul24") return product(a, b);
    if (opcode == "mad" || opcode == "mad24") return sum(product(a, b), read(in.sources[2]));
    if (opcode == "shl" && b.base == 0 && b.constant < 32)
      return product(a, constant_form(1U << b.constant));
    if (opcode == "shl") return unknown(zeros_of(a));
    if (opcode == "and") return unknown(std::max(zeros_of(a), zeros_of(b)));
    if (opcode == "or") return either(a, b);
    if (opcode == "xor" || opcode == "selp") return unknown(std::min(zeros_of(a), zeros_of(b)));
    if (opcode == "cvt" && !in.source_type.is_real() && in.source_type.bytes >= 4) return a;
    return unknown(0);
  }

  const ptx::Program& program_;
  std::vector<Value> values_;  // This and the next two are by slot.
  std::vector<unsigned> writers_;
  std::vector<unsigned> common_zeros_;
  std::vector<bool> is_join_;  // By instruction.
  std::map<std::tuple<Operation, std::uint32_t, std::uint32_t>, std::uint32_t> bases_;
  std::uint32_t last_base_ = 0;
  std::size_t joins_ = 0;
};

}  // namespace

std::vector<AddressForm> address_forms(const ptx::Program& program) {
  return FormFinder(program).find();
}

std::vector<std::uint8_t> loaded_widths(const ptx::Program& program) {
  std::vector<std::uint8_t> widths(program.slot_count);
  const auto narrower = [](std::uint8_t a, std::uint8_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
  };
  std::vector<std::uint8_t> before;
  for (int pass = 0; pass < kMostPasses && widths != before; ++pass) {
    before = widths;
    for (const Instruction& in : program.code) {
      std::uint8_t width = 0;
      if (in.flow != Instruction::Flow::kLoad) {
        // The last source of selp only chooses.
        const unsigned count = in.flow == Instruction::Flow::kSelect ? 2 : in.source_count;
        for (unsigned i = 0; i < count; ++i) width = narrower(width, widths[in.sources[i]]);
      } else if (in.space != ptx::Space::kParameter && in.space != ptx::Space::kLocal) {
        width = in.type.bytes;
      }
      for (unsigned i = 0; i < in.target_count; ++i)
        widths[in.targets[i]] = narrower(widths[in.targets[i]], width);
    }
  }
  return widths;
}

}  // namespace spatter::profiler
