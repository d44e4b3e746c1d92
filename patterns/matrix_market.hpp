#pragma once

#include <filesystem>
#include <vector>

#include "patterns/index_list.hpp"

namespace spatter {

/// The column indices (from 0) of a Matrix Market file in CSR order: by row, then by column, with
/// symmetric storage expanded and repeated entries merged. Every cell of an `array` counts.
/// Throws InputError, naming the file and the line.
std::vector<Index> read_matrix_columns(const std::filesystem::path& path);

}  // namespace spatter
