#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "patterns/index_list.hpp"
#include "patterns/input_file.hpp"

namespace spatter {

/// The rows of a table in text, as pandas, R, a spreadsheet or SNAP writes it. Cells stand between
/// tabs, semicolons, commas or else spaces, and may be in quotes. Throws InputError.
class TextTable {
 public:
  /// Looks at the first rows, and reads none. Any of `comment_marks` starts a comment.
  TextTable(InputFile& file, std::string_view comment_marks);

  /// Empty if there is no header.
  const std::vector<std::string>& names() const { return names_; }
  /// Whether the first column has no name, and so holds row labels.
  bool has_labels() const { return has_labels_; }
  Index columns() const { return columns_; }

  /// Moves to the next row that is neither the header nor empty.
  bool next_row();
  std::string_view cell(Index column) const { return cells_[column]; }

 private:
  InputFile& file_;
  std::string_view comment_marks_;
  char separator_ = ' ';
  std::vector<std::string> names_;
  std::vector<std::string_view> cells_;
  Index columns_ = 0;
  bool has_labels_ = false;
  bool header_is_next_ = false;
};

/// Whether `text` begins with a cell such as #N/A or #REF!, which is no comment.
bool starts_with_error_word(std::string_view text);

/// The index in a cell. Throws InputError, and knows what spreadsheets do to numbers.
Index parse_cell(std::string_view cell);

}  // namespace spatter
