#include "patterns/read/scipy_npz.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/read/index_files.hpp"

namespace spatter {
namespace {

// The array holds one string, as bytes or as UTF-32, after the line that ends its header.
std::string format_of(InputFile& file) {
  file.open_member("format.npy");
  const std::string_view array = file.peek(InputFile::kWindow);
  std::string format(array.substr(array.rfind('\n') + 1));
  std::erase(format, '\0');
  return format;
}

IndexTable array_of(InputFile& file, const std::string& name) {
  file.open_member(name + ".npy");
  return read_npy_indices(file);
}

void add_checked(MatrixCells& matrix, Index row, Index column) {
  if (row < 0 || row >= matrix.rows || column < 0 || column >= matrix.columns) {
    throw InputError(fmt::format("the entry ({}, {}) lies outside the {} x {} matrix", row, column,
                                 matrix.rows, matrix.columns));
  }
  matrix.add(row, column);
}

void read_coordinates(InputFile& file, MatrixCells& matrix) {
  const std::vector<Index> rows = array_of(file, "row").indices;
  const IndexTable columns = array_of(file, "col");
  if (rows.size() != columns.indices.size()) throw InputError("it is not as long as row.npy");
  matrix.stored_bytes = columns.stored_bytes;
  for (std::size_t i = 0; i < rows.size(); ++i) add_checked(matrix, rows[i], columns.indices[i]);
}

void read_compressed(InputFile& file, MatrixCells& matrix, bool by_rows) {
  const IndexTable minor = array_of(file, "indices");
  const std::vector<Index> starts = array_of(file, "indptr").indices;
  if (starts.empty() || std::ssize(starts) - 1 != (by_rows ? matrix.rows : matrix.columns) ||
      starts[0] != 0 || !std::ranges::is_sorted(starts) ||
      starts.back() > std::ssize(minor.indices))
    throw InputError("it does not fit the shape and the indices");
  matrix.stored_bytes = minor.stored_bytes;
  for (Index major = 0; major + 1 < std::ssize(starts); ++major) {
    for (Index i = starts[major]; i < starts[major + 1]; ++i)
      add_checked(matrix, by_rows ? major : minor.indices[i], by_rows ? minor.indices[i] : major);
  }
}

}  // namespace

bool is_scipy_npz(const Members& members) {
  return std::ranges::count(members, "format.npy") > 0 &&
         std::ranges::count(members, "shape.npy") > 0;
}

MatrixCells read_scipy_npz(InputFile& file) {
  const std::string format = format_of(file);
  if (format != "csr" && format != "csc" && format != "coo")
    throw InputError(fmt::format("the format {} is not read; save A.tocsr()", in_quotes(format)));
  const std::vector<Index> shape = array_of(file, "shape").indices;
  if (shape.size() != 2) throw InputError(fmt::format("{} dimensions are not 2", shape.size()));
  MatrixCells matrix{.rows = shape[0], .columns = shape[1]};
  if (format == "coo") {
    read_coordinates(file, matrix);
  } else {
    read_compressed(file, matrix, format == "csr");
  }
  return matrix;
}

}  // namespace spatter
