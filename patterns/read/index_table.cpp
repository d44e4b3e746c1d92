#include "patterns/read/index_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// A number comes before a name, since pandas calls unnamed columns 0, 1, 2.
Index column_position(const std::string& wanted, const std::vector<std::string>& names,
                      Index count) {
  if (wanted.find_first_not_of("0123456789") == std::string::npos) {
    return at_place(fmt::format("--column (of {}, counted from 1)", count),
                    [&] { return parse_integer(wanted, 1, count) - 1; });
  }
  if (names.empty()) {
    throw InputError(fmt::format("--column: the columns have no names, so give a number, not {}",
                                 in_quotes(wanted)));
  }
  const bool is_exact = std::ranges::count(names, wanted) > 0;
  const auto matches = [&](const std::string& name) {
    return is_exact ? name == wanted : lower_case(name) == lower_case(wanted);
  };
  const auto found = std::ranges::find_if(names, matches);
  if (found == names.end()) {
    throw InputError(
        fmt::format("--column: {} is none of {}", in_quotes(wanted), quoted_list(names)));
  }
  if (std::ranges::count_if(names, matches) > 1)
    throw InputError(
        fmt::format("--column: several are called {}; give a number", in_quotes(wanted)));
  return found - names.begin();
}

// Padding is one negative value among indices that are not, or the largest of its integer type.
void refuse_padding(const std::vector<Index>& indices) {
  const auto [lowest, highest] = std::ranges::minmax(indices);
  const auto is_other_negative = [low = lowest](Index index) { return index < 0 && index != low; };
  const bool is_lowest =
      lowest < 0 && highest >= 0 && std::ranges::none_of(indices, is_other_negative);
  if (!is_lowest && highest != INT32_MAX && highest != UINT32_MAX && highest != INT64_MAX) return;
  const Index fill = is_lowest ? lowest : highest;
  throw InputError(fmt::format(
      "index {1} is {0}, which looks like padding; --fill={0} drops it, and --as=list keeps it",
      fill, std::ranges::find(indices, fill) - indices.begin()));
}

// A few long rows, such as PyTorch Geometric's 2 x E, may hold the cells in their columns.
bool has_cells_in_columns(const IndexTable& table, const Selection& selection) {
  if (!selection.columns.empty() || selection.meaning == Meaning::kList || selection.is_two_lists)
    return false;
  if (selection.meaning == Meaning::kPairs) return table.rows == 2 && table.columns != 2;
  const bool is_wide = table.rows >= 2 && table.rows <= 8 && table.columns > 64;
  if (!is_wide || selection.meaning == Meaning::kCells) return is_wide;
  throw InputError(fmt::format(
      "an array of {} x {} may hold a cell in each column; say so with --as=cells{}, or give "
      "--as=list to read it row after row",
      table.rows, table.columns,
      table.rows == 2 ? ", or with --as=pairs if they are sources and targets" : ""));
}

// A pair with padding is dropped whole.
void drop_fills(std::vector<Index>& indices, const std::vector<Index>& fills, Reading& reading) {
  const auto is_fill = [&](Index index) { return std::ranges::find(fills, index) != fills.end(); };
  if (std::ranges::none_of(indices, is_fill)) return;
  const Index each = reading.is_graph ? 2 : 1;
  std::vector<Index> starts;
  std::vector<Index> numbers;
  Index kept = 0;
  for (Index at = 0; at < std::ssize(indices); at += each) {
    if (is_fill(indices[at]) || is_fill(indices[at + each - 1])) continue;
    if (const Index row = at / each / reading.row_length;
        numbers.empty() || numbers.back() != row) {
      starts.push_back(kept / each);
      numbers.push_back(row);
    }
    for (Index k = 0; k < each; ++k) indices[kept++] = indices[at + k];
  }
  indices.resize(kept);
  reading.row_starts = IndexList(std::move(starts));
  reading.row_numbers = IndexList(std::move(numbers));
}

}  // namespace

void require_room(Index indices) {
  if (indices > kMostIndices) {
    throw InputError(fmt::format("the file is past the limit of {} indices", kMostIndices));
  }
}

std::vector<Index> column_positions(const std::vector<std::string>& wanted,
                                    const std::vector<std::string>& names, Index count) {
  std::vector<Index> positions;
  positions.reserve(wanted.size());
  for (const std::string& column : wanted)
    positions.push_back(column_position(column, names, count));
  return positions;
}

void transpose(IndexTable& table) {
  std::vector<Index> turned;
  turned.reserve(table.indices.size());
  for (Index column = 0; column < table.columns; ++column) {
    for (Index row = 0; row < table.rows; ++row)
      turned.push_back(table.indices[row * table.columns + column]);
  }
  table.indices = std::move(turned);
  std::swap(table.rows, table.columns);
}

std::vector<Index> accesses_of(IndexTable table, const Selection& selection, Reading& reading) {
  std::vector<std::string> facts;
  if (table.rows > 1 && table.columns > 1)
    facts.push_back(fmt::format("a table of {} x {}", table.rows, table.columns));
  if (!selection.columns.empty())
    facts.push_back("column " + printable(fmt::format("{}", fmt::join(selection.columns, ","))));
  if (!table.heading.empty()) facts.push_back("under the heading " + in_quotes(table.heading));
  if (table.stored_bytes > 0) facts.push_back(fmt::format("{}-bit", 8 * table.stored_bytes));
  if (has_cells_in_columns(table, selection)) {
    transpose(table);
    facts.emplace_back("column by column");
  }

  reading = {.stored_bytes = table.stored_bytes,
             .is_graph = selection.meaning == Meaning::kPairs || selection.is_two_lists};
  if (reading.is_graph && table.columns != 2 && !table.indices.empty()) {
    throw InputError(
        fmt::format("--as=pairs needs two columns, not {}; choose them with --column=N,M",
                    std::max<Index>(table.columns, 1)));
  }
  if (reading.is_graph) facts.emplace_back("as pairs");
  if (table.rows > 1 && !reading.is_graph && selection.meaning != Meaning::kList)
    reading.row_length = table.columns;
  const std::size_t all = table.indices.size();
  drop_fills(table.indices, selection.fills, reading);
  if (!selection.fills.empty())
    facts.push_back(fmt::format("{} dropped as padding", all - table.indices.size()));
  if (table.indices.empty()) throw InputError("it holds no indices");
  if (selection.meaning != Meaning::kList) refuse_padding(table.indices);

  const auto [lowest, highest] = std::ranges::minmax(table.indices);
  reading.summary = describe_range(std::ssize(table.indices), lowest, highest);
  if (!facts.empty()) reading.summary += fmt::format(" ({})", fmt::join(facts, ", "));
  return std::move(table.indices);
}

std::string describe_range(Index count, Index lowest, Index highest) {
  if (count == 1) return fmt::format("1 index, {}", lowest);
  return fmt::format("{} indices from {} to {}", count, lowest, highest);
}

}  // namespace spatter
