#pragma once

#include <string>
#include <vector>

#include "patterns/read/text_cells.hpp"

namespace spatter {

/// What the first rows of a table in text say of it.
struct TextHead {
  Dialect dialect;                      ///< of the rows of numbers
  std::size_t bytes = 0;                ///< before the first of those
  Index lines = 0;                      ///< in those bytes
  bool has_title = false;               ///< words stand above the header, or in place of one
  std::vector<std::string> names = {};  ///< one for each column; empty if there is no header
  bool has_labels = false;  ///< the first column has no name, as pandas' and R's row labels
  Index columns = 0;        ///< without those that a separator at the end of each row makes
};

/// `start` is the start of the file, or with `is_whole` all of it. With `has_header` a first row of
/// numbers is one too.
TextHead head_of(std::string_view start, bool is_whole, std::string_view comment_marks,
                 bool has_header);

}  // namespace spatter
