#pragma once

#include "patterns/read/index_table.hpp"
#include "patterns/read/input_file.hpp"
#include "patterns/read/text_head.hpp"

namespace spatter {

/// The one reader of numbers in text, as pandas, R, a spreadsheet or SNAP writes them. It reads a
/// cell at a time, so a row may have any length. Throws InputError.
class TextTable {
 public:
  /// Skips what stands above the numbers. Any of `comment_marks` starts a comment.
  TextTable(InputFile& file, std::string_view comment_marks, const Selection& selection);

  const TextHead& head() const { return head_; }
  /// Those that --column names, or else all but the row labels.
  std::vector<Index> columns() const;
  /// The source and the target of an edge: as --column or the header names them, or the only two.
  std::optional<std::vector<Index>> edge_columns() const;

  /// Appends the indices in these columns of the next row; with none, in all its cells, however
  /// many. Returns false at the end.
  bool read_row(const std::vector<Index>& columns, std::vector<Index>& indices);
  /// An error at the row that was read last.
  InputError error(std::string_view cause) const;

 private:
  Cell next_cell();
  Index index_in(const Cell& cell, Index column);

  InputFile& file_;
  const Selection& selection_;
  TextHead head_;
  Index lines_ = 0;
  Index row_line_ = 0;
  Index total_line_ = 0;  // of the last row, if it is labelled as a total
  Index point_line_ = 0;  // of the first number such as 9.000
  bool has_short_number_ = false;
};

/// A list or a table of indices. One that does not say what it is needs --as or --column.
IndexTable read_text_indices(InputFile& file, const Selection& selection);

}  // namespace spatter
