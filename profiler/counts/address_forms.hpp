#pragma once

// What a compiler can know of a kernel's addresses without running it.

#include <array>
#include <cstdint>
#include <vector>

#include "profiler/ptx/program.hpp"

namespace spatter::profiler {

/// A value as an unknown base plus a constant, in 32 bits. Equal bases have equal numbers.
struct AddressForm {
  static constexpr unsigned kMostZeros = 4;  ///< No access needs more than 16 bytes of alignment.

  std::uint32_t base = 0;       ///< 0 for none.
  unsigned zeros = kMostZeros;  ///< The low bits of the base that are surely 0.
  std::uint32_t constant = 0;
};

/// An instruction's sources[0], or its address if it has one, and its sources[1].
using OperandForms = std::array<AddressForm, 2>;

/// For each instruction of `code`, which is the program's or an unrolled copy of it.
std::vector<OperandForms> operand_forms(const ptx::Program& program,
                                        const std::vector<ptx::Instruction>& code);

/// For each slot, the bytes of the narrowest number from global or shared memory that its value is
/// computed from: of an address, the width of its index. 0 if it comes from none.
std::vector<std::uint8_t> loaded_widths(const ptx::Program& program);

}  // namespace spatter::profiler
