#pragma once

#include "patterns/read/input_file.hpp"
#include "patterns/read/matrix_cells.hpp"

namespace spatter {

/// Whether scipy.sparse.save_npz wrote this archive.
bool is_scipy_npz(const Members& members);

/// Takes CSR, CSC and COO. Throws InputError.
MatrixCells read_scipy_npz(InputFile& file);

}  // namespace spatter
