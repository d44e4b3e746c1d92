#pragma once

#include "patterns/index_table.hpp"
#include "patterns/input_file.hpp"

// Readers of binary lists of indices. They throw InputError.
namespace spatter {

/// Little-endian integers, as wide as the file's extension says.
IndexTable read_raw_indices(InputFile& file);

/// A NumPy array of integers: these columns row by row, or else all of it in stored order.
IndexTable read_npy_indices(InputFile& file, const std::vector<std::string>& columns = {});

}  // namespace spatter
