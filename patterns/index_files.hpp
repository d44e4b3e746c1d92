#pragma once

#include <vector>

#include "patterns/index_list.hpp"
#include "patterns/input_file.hpp"

// Readers of bare lists of indices. They throw InputError.
namespace spatter {

/// Throws if a file holds more indices than kMostIndices.
void require_room(Index indices);

/// Little-endian 64-bit integers, as gs_patterns writes them.
std::vector<Index> read_raw_indices(InputFile& file);

/// A NumPy array of integers, in the order in which it is stored.
std::vector<Index> read_npy_indices(InputFile& file);

/// Numbers between spaces, commas, semicolons or line ends; `#` starts a comment.
std::vector<Index> read_text_indices(InputFile& file);

}  // namespace spatter
