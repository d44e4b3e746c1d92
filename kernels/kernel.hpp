#pragma once

#include <span>
#include <string_view>

#include "kernels/field_kernels.hpp"
#include "kernels/form.hpp"
#include "patterns/pattern.hpp"

namespace spatter {

struct Kernel {
  std::string_view name;
  std::string_view deck_name = {};  ///< what Spatter's decks call it, where that differs
  Sides sides = {};
  Operation operation = Operation::kAssign;
  int deck_bytes = 8;                   ///< counted for each element of a deck, as Spatter 2 does
  const FieldKernel* fields = nullptr;  ///< set for the array kernels of the abc paper
};

std::span<const Kernel> all_kernels();

/// By either name, in any letter case. Throws InputError.
const Kernel& find_kernel(std::string_view name);

}  // namespace spatter
