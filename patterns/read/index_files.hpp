#pragma once

#include "patterns/read/index_table.hpp"
#include "patterns/read/input_file.hpp"

// Readers of binary lists of indices. They throw InputError.
namespace spatter {

/// Little-endian integers, as wide as the file's extension says. They may be one record of
/// Fortran's.
IndexTable read_raw_indices(InputFile& file, Meaning meaning);

/// A NumPy array of integers: these columns, or else all, by its logical rows.
IndexTable read_npy_indices(InputFile& file, const std::vector<std::string>& columns = {});

}  // namespace spatter
