#include "patterns/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/foreign_formats.hpp"
#include "patterns/matrix_market.hpp"
#include "patterns/npy.hpp"
#include "patterns/scipy_npz.hpp"
#include "patterns/text_table.hpp"

namespace spatter {
namespace {

// SuiteSparse puts A/A.mtx beside right-hand sides and coordinates such as A/A_b.mtx.
std::string choose_matrix(const Members& members) {
  refuse_foreign_archive(members);
  if (is_scipy_npz(members)) return "format.npy";
  Members named;
  for (const std::filesystem::path member : members) {
    if (member.stem() == member.parent_path().filename()) named.push_back(member);
  }
  return only_member(named.size() == 1 ? named : members);
}

// Any further columns hold weights or times.
MatrixCells read_edge_list(InputFile& file, const Selection& selection) {
  TextTable table(file, "#%");
  const Index first = table.has_labels() ? 1 : 0;
  if (table.columns() < first + 2) {
    throw InputError(
        "it has neither a banner such as '%%MatrixMarket matrix coordinate real general', nor the "
        "two columns of an edge list; give a list of indices with --deck");
  }
  const std::vector<Index> ends =
      selection.columns.empty()
          ? std::vector{first, first + 1}
          : column_positions(selection.columns, table.names(), table.columns());
  if (ends.size() != 2) throw InputError("--column: an edge list needs two, as in --column=1,2");
  MatrixCells matrix;
  std::string third;
  Index edges = 0;
  at_line(file, [&] {
    for (; table.next_row(); ++edges) {
      if (edges == 0 && table.columns() == 3) third = table.cell(2);
      const Index row = parse_cell(table.cell(ends[0]));
      const Index column = parse_cell(table.cell(ends[1]));
      if (std::ranges::count(selection.fills, row) + std::ranges::count(selection.fills, column) >
          0)
        continue;
      if (const Index least = std::min(row, column); least < 0)
        throw InputError(fmt::format("{0} is not a node; --fill={0} drops its edges", least));
      matrix.add(row, column);
    }
  });
  if (!selection.columns.empty()) return matrix;
  if (edges > 2 && third == std::to_string(edges - 1)) {
    matrix.warnings.emplace_back(
        "the first row is read as an edge, but looks like a matrix's sizes; if so, give the file a "
        "Matrix Market banner, and if not, say --column=1,2");
  } else if (table.columns() > first + 4) {
    matrix.warnings.push_back(
        fmt::format("the first two of its {} columns are read as edges; choose with --column",
                    table.columns()));
  }
  return matrix;
}

MatrixCells read_cells(InputFile& file, const Selection& selection) {
  const bool is_npz = is_scipy_npz(file.members());
  if (!is_npz) {
    if (is_npy(file.peek()) || raw_index_bytes(file.extension()) > 0)
      throw InputError("this is an array, not a sparse matrix: give it with --deck");
    refuse_foreign_file(file);
    if (file.extension() == ".graph" || file.extension() == ".gr") {
      throw InputError(
          "METIS and DIMACS graphs are not read; write each edge as a line 'from to' of a .txt "
          "file");
    }
    file.start_text();
    if (!is_matrix_market(file) && file.extension() != ".mtx")
      return read_edge_list(file, selection);
  }
  if (!selection.columns.empty() || !selection.fills.empty())
    throw InputError("--column and --fill are for tables and edge lists, and this is neither");
  return is_npz ? read_scipy_npz(file) : read_matrix_market(file);
}

}  // namespace

std::vector<Index> read_matrix_columns(const std::filesystem::path& path,
                                       const Selection& selection, Reading* reading) {
  const auto read = [&](InputFile& file) {
    MatrixCells matrix = read_cells(file, selection);
    auto& cells = matrix.cells;
    if (cells.empty()) throw InputError("the matrix has no entries, so there is nothing to run");
    const std::string shape = matrix.rows > 0
                                  ? fmt::format("a matrix of {} x {}", matrix.rows, matrix.columns)
                                  : fmt::format("a list of {} edges", cells.size());
    if (!std::ranges::is_sorted(cells)) std::sort(cells.begin(), cells.end());
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    std::vector<Index> columns;
    columns.reserve(cells.size());
    for (const auto& [row, column] : cells) columns.push_back(column);
    if (reading != nullptr) {
      const auto [lowest, highest] = std::ranges::minmax(columns);
      *reading = {
          fmt::format("{} ({})", describe_range(std::ssize(columns), lowest, highest), shape),
          matrix.warnings, matrix.stored_bytes};
      std::vector<Index> starts;
      std::vector<Index> numbers;
      for (std::size_t at = 0; at < cells.size(); ++at) {
        if (at > 0 && cells[at].first == cells[at - 1].first) continue;
        starts.push_back(at);
        numbers.push_back(cells[at].first);
      }
      reading->row_starts = IndexList(std::move(starts));
      reading->row_numbers = IndexList(std::move(numbers));
      name_the_file(*reading, path.string());
    }
    return columns;
  };
  return read_file(path, read, choose_matrix);
}

}  // namespace spatter
