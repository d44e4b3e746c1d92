#pragma once

#include "patterns/input_file.hpp"
#include "patterns/matrix.hpp"
#include "patterns/matrix_cells.hpp"

namespace spatter {

/// Whether the text starts with Matrix Market's banner.
bool is_matrix_market(InputFile& file);

/// Symmetric storage is expanded, and every cell of an `array` counts. Throws InputError.
MatrixCells read_matrix_market(InputFile& file);

}  // namespace spatter
