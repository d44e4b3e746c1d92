#pragma once

#include <variant>
#include <vector>

#include "patterns/read/entry.hpp"
#include "patterns/read/input_file.hpp"

namespace spatter {

using JsonDeck = std::variant<std::vector<Entry>, std::vector<Index>>;

/// Streams a JSON deck: an array of entries, one entry, or an array of indices.
JsonDeck read_json_deck(InputFile& file);

}  // namespace spatter
