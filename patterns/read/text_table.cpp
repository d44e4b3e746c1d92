#include "patterns/read/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::string_view kSayWhatItIs =
    "say what it is with --as=cells, --as=pairs or --as=list, or choose with --column=N";

bool names_a_total(std::string_view cell) {
  if (cell.empty() || cell[0] <= '9') return false;
  const std::string word = lower_case(cell);
  return word.starts_with("total") || word == "grand total" || word == "sum";
}

// 1,024 is one number in a spreadsheet, and two in a list. No list pads its numbers with zeros.
bool is_one_number(const TextHead& head, std::string_view row) {
  bool is_padded = false;
  Index cells = 0;
  for (Cell cell; !cell.ends_row; row.remove_prefix(cell.bytes), ++cells) {
    cell = scan_cell(row, head.dialect);
    if (cell.text.size() > 3 || (cells > 0 && cell.text.size() < 3)) return false;
    is_padded = is_padded || (cells > 0 && cell.text[0] == '0');
  }
  return cells > 1 && (is_padded || head.has_title);
}

}  // namespace

TextTable::TextTable(InputFile& file, std::string_view comment_marks, const Selection& selection)
    : file_(file), selection_(selection) {
  const std::string_view start = file.peek(InputFile::kWindow);
  head_ = head_of(start, start.size() < InputFile::kWindow, comment_marks, selection.has_header);
  // Between semicolons a comma is a decimal one.
  head_.dialect.is_loose = selection.meaning == Meaning::kList && selection.columns.empty() &&
                           head_.names.empty() &&
                           (head_.dialect.separator == "," || head_.dialect.separator == " ");
  file.skip(head_.bytes);
  lines_ = head_.lines;
  row_line_ = lines_ + 1;
}

std::vector<Index> TextTable::columns() const {
  if (!selection_.columns.empty())
    return column_positions(selection_.columns, head_.names, head_.columns);
  std::vector<Index> all(head_.columns - (head_.has_labels ? 1 : 0));
  std::iota(all.begin(), all.end(), head_.has_labels ? 1 : 0);
  return all;
}

std::optional<std::vector<Index>> TextTable::edge_columns() const {
  constexpr auto kEnds = std::to_array<std::array<std::string_view, 2>>({{"source", "target"},
                                                                         {"src", "dst"},
                                                                         {"source", "destination"},
                                                                         {"from", "to"},
                                                                         {"row", "col"},
                                                                         {"row", "column"},
                                                                         {"u", "v"}});
  std::vector<std::string> names = head_.names;
  for (std::string& name : names) name = lower_case(name);
  for (const auto& [source, target] : kEnds) {
    if (selection_.columns.empty() && std::ranges::count(names, source) == 1 &&
        std::ranges::count(names, target) == 1)
      return column_positions({std::string(source), std::string(target)}, names, head_.columns);
  }
  const std::vector<Index> chosen = columns();
  return chosen.size() == 2 ? std::optional(chosen) : std::nullopt;
}

InputError TextTable::error(std::string_view cause) const {
  return InputError{fmt::format("line {}: {}", row_line_, cause)};
}

Cell TextTable::next_cell() {
  const std::string_view rest = file_.peek(InputFile::kWindow);
  const Cell cell = scan_cell(rest, head_.dialect);
  if (!cell.is_closed) throw error("a quotation mark is not closed");
  if (cell.bytes >= InputFile::kWindow)
    throw error("a cell or a comment is past the limit of 1 MiB");
  file_.skip(cell.bytes);
  lines_ += cell.line_ends;
  return cell;
}

Index TextTable::index_in(const Cell& cell, Index column) {
  if (cell.text.size() <= 3) has_short_number_ = true;
  if (cell.text.size() <= 7 && cell.text.ends_with(".000") && point_line_ == 0)
    point_line_ = row_line_;
  try {
    return parse_cell(cell.text);
  } catch (const InputError& cause) {
    const bool could_choose = head_.columns > 1 && selection_.columns.empty() && !cell.text.empty();
    throw error(
        fmt::format("{}{}{}", head_.columns > 1 ? fmt::format("column {}: ", column + 1) : "",
                    cause.what(), could_choose ? "; --column=N takes only some columns" : ""));
  }
}

bool TextTable::read_row(const std::vector<Index>& columns, std::vector<Index>& indices) {
  const std::size_t first = indices.size();
  while (!file_.peek().empty()) {
    row_line_ = lines_ + 1;
    indices.resize(first + columns.size());
    Index count = 0;
    Index filled = 0;            // up to the last cell that is not blank
    std::optional<Index> blank;  // the first chosen one, which is no fault in a blank row
    for (Cell cell; !cell.ends_row; ++count) {
      cell = next_cell();
      const bool is_chosen = columns.empty() || std::ranges::count(columns, count) > 0;
      if (cell.is_blank()) {
        if (is_chosen && !blank) blank = count;
        continue;
      }
      if (filled == 0) total_line_ = names_a_total(cell.text) ? row_line_ : 0;
      filled = count + 1;
      if (columns.empty()) {
        require_room(std::ssize(indices) + 1);
        indices.push_back(index_in(cell, count));
      }
      for (std::size_t k = 0; k < columns.size(); ++k) {
        if (columns[k] == count) indices[first + k] = index_in(cell, count);
      }
    }
    if (filled == 0) continue;
    if (blank && (!columns.empty() || *blank < filled)) index_in({}, *blank);
    if (columns.empty() || (count >= head_.columns && filled <= head_.columns)) return true;
    throw error(
        fmt::format("it has {} cells, but the first row has {}{}", filled, head_.columns,
                    filled > head_.columns ? "; do its numbers have thousands separators?" : ""));
  }
  indices.resize(first);
  if (total_line_ > 0) {
    row_line_ = total_line_;
    throw error("the last row looks like a total, not like indices; delete it");
  }
  if (point_line_ > 0 && has_short_number_ && selection_.meaning != Meaning::kList) {
    row_line_ = point_line_;
    throw error("the point may be a thousands separator; save the file without, or give --as=list");
  }
  return false;
}

IndexTable read_text_indices(InputFile& file, const Selection& selection) {
  TextTable text(file, "#", selection);
  const TextHead& head = text.head();
  const bool is_unexplained = selection.meaning == Meaning::kUnsaid && selection.columns.empty();
  std::vector<Index> columns;
  if (!head.names.empty() || !selection.columns.empty()) columns = text.columns();
  if (!columns.empty() && selection.meaning == Meaning::kPairs)
    columns = text.edge_columns().value_or(columns);
  if (is_unexplained && columns.size() > 1) {
    throw InputError(
        fmt::format("it has {} columns ({}); choose with --column=NAME, or take all with "
                    "--as=cells or --as=pairs",
                    head.columns, quoted_list(head.names)));
  }
  if (is_unexplained && head.names.empty() && is_one_number(head, file.peek(InputFile::kWindow)))
    throw text.error("this may be one number with thousands separators; if not, give --as=list");

  IndexTable table{.columns = std::ssize(columns)};
  if (selection.columns.empty() && columns.size() == 1) table.heading = head.names[columns[0]];
  for (std::size_t before = 0; text.read_row(columns, table.indices);
       before = table.indices.size()) {
    require_room(std::ssize(table.indices));
    const auto length = static_cast<Index>(table.indices.size() - before);
    if (table.rows++ == 0) table.columns = length;
    if (selection.meaning == Meaning::kList || table.rows == 1) continue;
    if (is_unexplained && table.columns > 1) {
      throw text.error(
          fmt::format("it is a table of {} columns with no header; {}. If its first row is "
                      "a header, add --header",
                      table.columns, kSayWhatItIs));
    }
    if (length == table.columns) continue;
    throw text.error(fmt::format(
        "it has {} numbers, but the first row has {}; remove any thousands separators, or give "
        "--as=list if every number is an index",
        length, table.columns));
  }
  if (table.rows * table.columns != std::ssize(table.indices)) table.rows = table.columns = 0;
  return table;
}

}  // namespace spatter
