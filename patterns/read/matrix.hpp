#pragma once

#include <filesystem>
#include <vector>

#include "patterns/read/index_table.hpp"

namespace spatter {

/// The column indices (from 0) of a matrix in CSR order: by row, then by column, with repeated
/// entries merged. It is a Matrix Market file, SciPy's sparse .npz or an edge list, packed or not.
/// `selection` applies to an edge list. Throws InputError, naming the file and the line.
std::vector<Index> read_matrix_columns(const std::filesystem::path& path,
                                       const Selection& selection = {}, Reading* reading = nullptr);

/// CSR's `indptr`, for the matrix that gave this reading. Past kMostIndices rows, as where the
/// nodes of an edge list are hashes, it leaves out the empty ones.
IndexList matrix_offsets(const Reading& reading, Index nonzeros);

}  // namespace spatter
