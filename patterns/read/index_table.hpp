#pragma once

#include <string>
#include <vector>

#include "patterns/index_list.hpp"

namespace spatter {

/// What the user says that a table is: --as.
enum class Meaning { kUnsaid, kList, kCells, kPairs };

/// Which numbers of a file are indices, and what they mean.
struct Selection {
  std::vector<std::string> columns = {};  ///< numbers from 1, or names; none for every column
  std::vector<Index> fills = {};          ///< padding values to drop
  Meaning meaning = Meaning::kUnsaid;
  bool has_header = false;    ///< even if the first row is made of numbers
  bool is_two_lists = false;  ///< the columns are the sources and the targets, from a file each
};

/// What a reader found in a file, beside the indices.
struct Reading {
  std::string summary = {};    ///< the file, how many indices, their range, and the table's shape
  int stored_bytes = 0;        ///< of each index in a binary file; 0 for text
  Index row_length = 1;        ///< accesses that belong together, unless there are `row_starts`
  IndexList row_starts = {};   ///< of rows that may differ in length: a matrix's, or padded ones
  IndexList row_numbers = {};  ///< of those rows in the file, which may have empty ones too
  Index rows = 0;              ///< of a matrix, with its empty ones
  bool is_graph = false;       ///< two lists give the source and the target of each edge
};

/// The chosen numbers of a file, row by row, as one of the readers gives them.
struct IndexTable {
  std::vector<Index> indices = {};
  int stored_bytes = 0;  ///< as in Reading
  Index rows = 0;        ///< 0 if it is no table
  Index columns = 0;
  std::string heading = {};  ///< of the column that was taken unasked
};

/// Throws InputError if a file holds more indices than kMostIndices.
void require_room(Index indices);

/// Where the `wanted` columns stand, from 0, among `count` with these `names` (if they have any).
std::vector<Index> column_positions(const std::vector<std::string>& wanted,
                                    const std::vector<std::string>& names, Index count);

void transpose(IndexTable& table);

/// The table's accesses in their order, without padding: one list, or for pairs each source and
/// then its target. Throws InputError if the user must say what the table is.
std::vector<Index> accesses_of(IndexTable table, const Selection& selection, Reading& reading);

/// "4 indices from 17 to 9000".
std::string describe_range(Index count, Index lowest, Index highest);

}  // namespace spatter
