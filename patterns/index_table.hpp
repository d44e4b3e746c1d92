#pragma once

#include <string>
#include <vector>

#include "patterns/index_list.hpp"

namespace spatter {

/// Which numbers of a file are indices: --column and --fill.
struct Selection {
  std::vector<std::string> columns = {};  ///< numbers from 1, or names; none for every column
  std::vector<Index> fills = {};          ///< padding values to drop
};

/// What a reader found in a file, beside the indices. Its texts begin with the file's name.
struct Reading {
  std::string summary = {};  ///< how many indices, their range, and the table's shape
  std::vector<std::string> warnings = {};
  int stored_bytes = 0;       ///< of each index in a binary file; 0 for text
  Index row_length = 0;       ///< indices from each row, if they came by rows of one length; else 0
  IndexList row_starts = {};  ///< of rows that may differ in length: a matrix's, or padded ones
  IndexList row_numbers = {};  ///< of those rows in the file, which may have empty ones too
};

/// A bare list of indices, as one of the readers gives it.
struct IndexTable {
  std::vector<Index> indices = {};
  int stored_bytes = 0;  ///< as in Reading
  Index rows = 0;        ///< of the file's table; 0 if it is no table
  Index columns = 0;
  Index row_length = 0;      ///< as in Reading
  std::string heading = {};  ///< of the column that was taken unasked
  std::vector<std::string> warnings = {};
  IndexList row_starts = {};  ///< as in Reading
  IndexList row_numbers = {};
};

/// Throws InputError if a file holds more indices than kMostIndices.
void require_room(Index indices);

/// Where the `wanted` columns stand, from 0, among `count` with these `names` (if they have any).
std::vector<Index> column_positions(const std::vector<std::string>& wanted,
                                    const std::vector<std::string>& names, Index count);

/// Drops the padding, and gives how many values that was. If none, warns of a likely one.
Index drop_fills(IndexTable& table, const std::vector<Index>& fills);

/// "4 indices from 17 to 9000".
std::string describe_range(Index count, Index lowest, Index highest);

/// Puts the file's name before the summary and each warning.
void name_the_file(Reading& reading, std::string_view file);

}  // namespace spatter
