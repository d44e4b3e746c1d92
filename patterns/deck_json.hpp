#pragma once

#include <vector>

#include "patterns/entry.hpp"
#include "patterns/input_file.hpp"

namespace spatter {

/// Streams a JSON deck: an array of entries, one entry, or an array of indices.
std::vector<Entry> read_json_deck(InputFile& file);

}  // namespace spatter
