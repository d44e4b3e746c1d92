#pragma once

#include <string_view>

#include "patterns/index_list.hpp"

// The cells of a table in text, as RFC 4180 has them, and what a cell can hold.
namespace spatter {

struct Dialect {
  std::string_view separator = " ";  ///< a space stands for any run of spaces and tabs
  std::string_view comment_marks = {};
  bool is_loose =
      false;  ///< spaces, commas and semicolons all part cells, as in a list typed by hand
};

struct Cell {
  std::string_view text;  ///< trimmed, and without its quotes
  std::size_t bytes = 0;  ///< that it takes, with the separator, comment or line end after it
  Index line_ends = 0;    ///< among those bytes
  bool is_quoted = false;
  bool is_closed = true;
  bool ends_row = false;

  bool is_blank() const { return text.empty() && !is_quoted; }
};

/// The cell at the start of `rest`. A row that holds only a comment is one blank cell.
Cell scan_cell(std::string_view rest, const Dialect& dialect);

/// Whether the cell is a number of any kind, which need not be an index.
bool is_number(std::string_view cell);
/// Whether it could name a column. A missing value such as NaN cannot.
bool is_name(std::string_view cell);
/// Whether it is what a spreadsheet shows for a number that does not fit: ####.
bool is_overflow(std::string_view cell);

/// The index in a cell. Throws InputError, and knows what spreadsheets do to numbers.
Index parse_cell(std::string_view cell);

}  // namespace spatter
