#pragma once

// What a compiler can know of a kernel's addresses without running it.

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

/// For each instruction, the form of its sources[0] plus its offset.
std::vector<AddressForm> address_forms(const ptx::Program& program);

/// For each slot, the bytes of the narrowest number from global or shared memory that its value is
/// computed from: of an address, the width of its index. 0 if it comes from none.
std::vector<std::uint8_t> loaded_widths(const ptx::Program& program);

}  // namespace spatter::profiler
