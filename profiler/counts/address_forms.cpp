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

// Goes through the code in order. Where paths join, a register that one of them has set again
// becomes a new base. Like ptxas, this then knows only the zeros that all its values have.
class FormFinder {
 public:
  FormFinder(const ptx::Program& program, const std::vector<Instruction>& code)
      : program_(program),
        code_(code),
        values_(program.slot_count),
        writers_(program.slot_count),
        common_zeros_(program.slot_count, kMostZeros),
        parted_at_(code.size() + 1, code.size()),
        loop_end_(code.size()) {
    for (std::size_t at = 0; at < code.size(); ++at) {
      const Instruction& in = code[at];
      for (unsigned i = 0; i < in.target_count; ++i) ++writers_[in.targets[i]];
      if (in.kind == Instruction::Kind::kBranch && in.jump <= at) loop_end_[in.jump] = at;
      if (in.kind == Instruction::Kind::kBranch && in.jump > at)
        parted_at_[in.jump] = std::min(parted_at_[in.jump], at);
      if (in.kind == Instruction::Kind::kReturn) parted_at_[at + 1] = 0;
    }
  }

  std::vector<OperandForms> find() {
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const std::vector<unsigned> assumed = common_zeros_;
      std::vector<OperandForms> forms = walk();
      if (assumed == common_zeros_) return forms;
    }
    std::ranges::fill(common_zeros_, 0);
    return walk();
  }

 private:
  enum class Operation : std::uint8_t { kSum, kMultiple };

  std::vector<OperandForms> walk() {
    std::ranges::fill(values_, std::nullopt);
    bases_.clear();
    results_.clear();
    passing_.clear();
    values_[ptx::kZero] = constant_form(0);
    for (const auto& [slot, bits] : program_.literals) values_[slot] = constant_form(bits);
    std::vector<OperandForms> forms;
    forms.reserve(code_.size());
    for (at_ = 0; at_ < code_.size(); ++at_) {
      const Instruction& in = code_[at_];
      forget_at_join();
      const std::uint64_t offset = in.flow >= Instruction::Flow::kLoad ? in.offset : 0;
      forms.push_back({sum(read(in.sources[0]), constant_form(offset)), read(in.sources[1])});
      for (unsigned i = 0; i < in.target_count; ++i) write(in, in.targets[i], result_of(in));
    }
    return forms;
  }

  void forget_at_join() {
    for (; !passing_.empty() && passing_.back().first >= parted_at_[at_]; passing_.pop_back())
      values_[passing_.back().second].reset();
    for (std::size_t later = at_; later < loop_end_[at_]; ++later) {
      const Instruction& in = code_[later];
      for (unsigned i = 0; i < in.target_count; ++i) values_[in.targets[i]].reset();
    }
  }

  AddressForm set(Slot slot, const AddressForm& form) {
    values_[slot] = form;
    if (writers_[slot] > 1) passing_.emplace_back(at_, slot);
    return form;
  }

  AddressForm read(Slot slot) {
    if (const auto known = values_[slot]) return *known;
    return set(slot, unknown(writers_[slot] > 1 ? common_zeros_[slot] : 0));
  }

  void write(const Instruction& in, Slot slot, const AddressForm& form) {
    set(slot, form);
    if (writers_[slot] == 1) return;
    common_zeros_[slot] = std::min(common_zeros_[slot], zeros_of(form));
    if (in.guard != ptx::kZero) values_[slot].reset();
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

  AddressForm multiple(const AddressForm& a, std::uint32_t factor) {
    return {a.base == 0 ? 0 : base_of(Operation::kMultiple, a.base, factor),
            std::min(a.zeros + zeros_of(factor), kMostZeros), a.constant * factor};
  }

  // A result that is no sum. The copies of an unrolled instruction share it if their sources agree.
  AddressForm opaque(const Instruction& in, unsigned zeros) {
    std::vector<std::uint32_t> sources;
    for (unsigned i = 0; i < in.source_count; ++i) {
      const AddressForm source = read(in.sources[i]);
      sources.insert(sources.end(), {source.base, source.constant});
    }
    return results_.try_emplace({in.statement, sources}, unknown(zeros)).first->second;
  }

  AddressForm product(const Instruction& in, const AddressForm& a, const AddressForm& b) {
    if (a.base == 0) return multiple(b, a.constant);
    return b.base == 0 ? multiple(a, b.constant) : opaque(in, zeros_of(a) + zeros_of(b));
  }

  // Compilers write x | 1 for x + 1 where x is even.
  AddressForm either(const Instruction& in, AddressForm a, AddressForm b) {
    if (a.base == 0) std::swap(a, b);
    if (b.base == 0 && (a.base == 0 || b.constant >> a.zeros == 0))
      return {a.base, a.zeros, a.constant | b.constant};
    return opaque(in, std::min(zeros_of(a), zeros_of(b)));
  }

  AddressForm result_of(const Instruction& in) {
    if (in.kind != Instruction::Kind::kPure || in.target_count != 1) return unknown(0);
    const AddressForm a = read(in.sources[0]);
    const AddressForm b = read(in.sources[1]);
    if (in.flow == Instruction::Flow::kAdd) return sum(a, b);
    if (in.flow == Instruction::Flow::kMove) return a;
    if (!in.counted) return unknown(0);
    const auto has = [&](std::string_view modifier) {
      return std::ranges::count(in.statement->modifiers, modifier) > 0;
    };
    if (in.type.is_real() || in.type.bytes < 4 || has("hi") || has("sat")) return opaque(in, 0);
    const std::string_view opcode = in.statement->name;
    if (opcode == "add") return sum(a, b);
    if (opcode == "sub") return sum(a, multiple(b, ~0U));
    if (opcode == "mul" || opcode == "mul24") return product(in, a, b);
    if (opcode == "mad" || opcode == "mad24") return sum(product(in, a, b), read(in.sources[2]));
    if (opcode == "shl")
      return b.base == 0 && b.constant < 32 ? multiple(a, 1U << b.constant)
                                            : opaque(in, zeros_of(a));
    if (opcode == "and") return opaque(in, std::max(zeros_of(a), zeros_of(b)));
    if (opcode == "or") return either(in, a, b);
    if (opcode == "xor" || opcode == "selp") return opaque(in, std::min(zeros_of(a), zeros_of(b)));
    if (opcode == "cvt" && !in.source_type.is_real() && in.source_type.bytes >= 4) return a;
    return opaque(in, 0);
  }

  const ptx::Program& program_;
  const std::vector<Instruction>& code_;
  std::vector<std::optional<AddressForm>> values_;  // This and the next two are by slot.
  std::vector<unsigned> writers_;
  std::vector<unsigned> common_zeros_;
  // For each instruction, where the paths that join there have parted.
  std::vector<std::size_t> parted_at_;
  std::vector<std::size_t> loop_end_;  // For the head of a loop; otherwise 0.
  // The registers with several writers whose values are known, and since where.
  std::vector<std::pair<std::size_t, Slot>> passing_;
  std::map<std::tuple<Operation, std::uint32_t, std::uint32_t>, std::uint32_t> bases_;
  std::map<std::pair<const ptx::Statement*, std::vector<std::uint32_t>>, AddressForm> results_;
  std::uint32_t last_base_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<OperandForms> operand_forms(const ptx::Program& program,
                                        const std::vector<Instruction>& code) {
  return FormFinder(program, code).find();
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
