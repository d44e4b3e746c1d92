#pragma once

#include "patterns/read/input_file.hpp"
#include "patterns/read/matrix.hpp"
#include "patterns/read/matrix_cells.hpp"

namespace spatter {

/// Whether the text starts with Matrix Market's banner.
bool is_matrix_market(InputFile& file);

/// Symmetric storage is expanded, and every cell of an `array` counts. Throws InputError.
MatrixCells read_matrix_market(InputFile& file);

}  // namespace spatter
