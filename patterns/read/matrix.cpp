#include "patterns/read/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/npy.hpp"
#include "patterns/read/foreign_formats.hpp"
#include "patterns/read/matrix_market.hpp"
#include "patterns/read/scipy_npz.hpp"
#include "patterns/read/text_table.hpp"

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

std::string_view third_cell(std::string_view row, const Dialect& dialect) {
  for (int skipped = 0; skipped < 2; ++skipped) row.remove_prefix(scan_cell(row, dialect).bytes);
  return scan_cell(row, dialect).text;
}

// With no header, up to two further columns may hold weights and times.
MatrixCells read_edge_list(InputFile& file, const Selection& selection) {
  TextTable table(file, "#%", selection);
  const TextHead& head = table.head();
  if (head.columns < (head.has_labels ? 3 : 2)) {
    throw InputError(
        "it has neither a banner such as '%%MatrixMarket matrix coordinate real general', nor the "
        "two columns of an edge list; give a list of indices with --deck");
  }
  const bool is_unexplained = selection.columns.empty() && head.names.empty();
  auto ends = table.edge_columns();
  if (!ends && is_unexplained && head.columns <= 4) ends = {0, 1};
  if (!ends) {
    throw InputError(fmt::format(
        "an edge list needs two of its {} columns{}; choose them as in --column=1,2", head.columns,
        head.names.empty() ? "" : fmt::format(" ({})", quoted_list(head.names))));
  }
  const std::string third(third_cell(file.peek(InputFile::kWindow), head.dialect));
  MatrixCells matrix;
  Index edges = 0;
  const auto is_fill = [&](Index node) { return std::ranges::count(selection.fills, node) > 0; };
  for (std::vector<Index> edge; table.read_row(*ends, edge); edge.clear(), ++edges) {
    if (std::ranges::any_of(edge, is_fill)) continue;
    if (const Index least = std::ranges::min(edge); least < 0)
      throw table.error(fmt::format("{0} is not a node; --fill={0} drops its edges", least));
    matrix.add(edge[0], edge[1]);
  }
  if (is_unexplained && head.columns == 3 && edges > 2 && third == std::to_string(edges - 1)) {
    throw InputError(
        "the first row looks like a matrix's sizes; if so, give the file a Matrix Market banner, "
        "and if not, say --column=1,2");
  }
  return matrix;
}

MatrixCells read_cells(InputFile& file, const Selection& selection) {
  const bool is_npz = is_scipy_npz(file.members());
  if (!is_npz) {
    if (is_npy(file.peek()) || raw_index_bytes(file.extension()) > 0)
      throw InputError("this is an array, not a sparse matrix: give it with --deck");
    refuse_foreign_file(file);
    file.start_text();
    if (!is_matrix_market(file) && file.extension() != ".mtx")
      return read_edge_list(file, selection);
  }
  if (!selection.columns.empty() || !selection.fills.empty() || selection.has_header)
    throw InputError(
        "--column, --fill and --header are for tables and edge lists, and this is neither");
  return is_npz ? read_scipy_npz(file) : read_matrix_market(file);
}

}  // namespace

IndexList matrix_offsets(const Reading& reading, Index nonzeros) {
  const bool has_empty_rows = reading.rows <= kMostIndices;
  const Index rows = has_empty_rows ? reading.rows : reading.row_starts.size();
  return IndexList::generated(rows + 1, nonzeros, [=] {
    const std::span starts = reading.row_starts.values();
    std::vector<Index> offsets;
    offsets.reserve(rows + 1);
    for (std::size_t i = 0; i < starts.size(); ++i)
      offsets.resize(1 + (has_empty_rows ? reading.row_numbers.values()[i] : i), starts[i]);
    offsets.resize(rows + 1, nonzeros);
    return offsets;
  });
}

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
      *reading = {fmt::format("{}: {} ({})", printable(path.string()),
                              describe_range(std::ssize(columns), lowest, highest), shape),
                  matrix.stored_bytes};
      std::vector<Index> starts;
      std::vector<Index> numbers;
      for (std::size_t at = 0; at < cells.size(); ++at) {
        if (at > 0 && cells[at].first == cells[at - 1].first) continue;
        starts.push_back(at);
        numbers.push_back(cells[at].first);
      }
      reading->rows = std::max(matrix.rows, std::min(numbers.back(), kMostIndices) + 1);
      reading->row_starts = IndexList(std::move(starts));
      reading->row_numbers = IndexList(std::move(numbers));
    }
    return columns;
  };
  return read_file(path, read, choose_matrix);
}

}  // namespace spatter
