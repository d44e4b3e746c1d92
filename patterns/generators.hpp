#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "patterns/index_list.hpp"

namespace spatter {

struct Generated {
  std::vector<Index> indices;
  std::optional<Index> delta = {};  ///< where the generator implies one
  std::string warning = {};
};

/// Expands a list ("0,4,8") or one of Spatter's generators ("UNIFORM:8:4"). Throws InputError.
Generated generate(std::string_view spec);

/// How many indices generate() would make, without making them.
Index generated_size(std::string_view spec);

/// Whether `spec` is a typed list rather than a generator.
bool is_typed_list(std::string_view spec);

/// Whether `spec` is neither a typed list nor a generator, by its spelling alone.
bool names_a_file(std::string_view spec);

}  // namespace spatter
