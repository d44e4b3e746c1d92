#include "patterns/read/text_head.hpp"

#include <algorithm>
#include <span>

#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::size_t kSampledRows = 32;

struct Row {
  std::vector<Cell> cells;  // without the blank ones at its end
  std::size_t begin, end;
  Index first_line, next_line;
  std::size_t parts = 0;  // the cells, with those blank ones

  std::size_t size() const { return cells.size(); }
  std::string_view operator[](std::size_t i) const { return i < size() ? cells[i].text : ""; }
  bool has(bool (*is)(std::string_view)) const {
    return std::ranges::any_of(cells, is, &Cell::text);
  }
};

// Blank rows and comments are left out, and so is a line of # that frames the comments above all.
std::vector<Row> first_rows(std::string_view text, bool is_whole, const Dialect& dialect) {
  std::vector<Row> rows;
  std::size_t at = 0;
  bool has_comment = false;
  const auto are_frames = [&] {
    return std::ranges::all_of(rows,
                               [](const Row& r) { return r.size() == 1 && is_overflow(r[0]); });
  };
  for (Index lines = 0; at < text.size() && rows.size() < kSampledRows;) {
    Row row{{}, at, at, lines, lines};
    do {
      at += row.cells.emplace_back(scan_cell(text.substr(at), dialect)).bytes;
      lines += row.cells.back().line_ends;
    } while (!row.cells.back().ends_row);
    row.parts = row.size();
    row.end = at;
    row.next_line = lines;
    while (!row.cells.empty() && row.cells.back().is_blank()) row.cells.pop_back();
    if (row.size() > 0 && (is_whole || at < text.size() || rows.empty())) rows.push_back(row);
    has_comment = has_comment || (row.size() == 0 && text[row.begin] == '#');
    if (has_comment && are_frames()) rows.clear();
  }
  return rows;
}

// The one that parts the last two rows of the sample into numbers. Failing that, into anything.
std::string_view separator_of(std::string_view text, bool is_whole, std::string_view marks) {
  std::string_view fallback;
  for (const std::string_view separator : {"\t", ";", ",", "|", "::", " "}) {
    const std::vector<Row> rows = first_rows(text, is_whole, {separator, marks});
    if (rows.empty()) continue;
    const Row& last = rows.back();
    const Row& before = rows[rows.size() - std::min<std::size_t>(rows.size(), 2)];
    // Tabs also line up columns, several at a time.
    const auto differs = [&](const Row& row) {
      return row.has(is_number) && row.parts != last.parts;
    };
    if (separator == "\t" && std::ranges::any_of(rows, differs)) continue;
    if (separator != " " && before.parts == 1) continue;
    if (before.has(is_number) || (last.has(is_number) && (separator == " " || last.parts > 1)))
      return separator;
    if (fallback.empty()) fallback = separator;
  }
  return fallback.empty() ? " " : fallback;
}

// pandas leaves the row labels unnamed, and calls unnamed columns 0, 1, 2.
bool is_pandas_header(const Row& row) {
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (!is_name(row[i]) && row[i] != std::to_string(i - 1)) return false;
  }
  return row.size() > 1 && (row[0].empty() || row[0] == "Unnamed: 0");
}

// Whether a row of words and numbers is rather a row of numbers with a word in it. It is not if it
// stands above a header, is a title of another width or mostly of words, or numbers its columns as
// pandas does.
bool is_damaged_data(const Row& row, const Row& next, const Row* heading) {
  if (!next.has(is_number)) return false;
  if (heading != nullptr && heading->size() == next.size() && !heading->has(is_number) &&
      !is_pandas_header(row))
    return true;
  if (2 * std::ranges::count_if(row.cells, is_name, &Cell::text) > std::ssize(row.cells))
    return false;
  for (std::size_t i = 0; i < row.size() && row.size() == next.size(); ++i) {
    if (is_number(row[i]) && row[i] != std::to_string(i - 1)) return true;
  }
  return false;
}

// How many rows stand above the numbers. The last of them has a word where a later row has a
// number.
std::size_t rows_above(const std::vector<Row>& rows) {
  std::size_t above = 0;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const Row& row = rows[r];
    const auto later = std::span(rows).subspan(r + 1);
    bool is_heading = !later.empty() && above == r && is_pandas_header(row) && !later[0][0].empty();
    for (std::size_t i = 0; i < row.size() && !is_heading; ++i) {
      is_heading = is_name(row[i]) && std::ranges::any_of(later, [&](const Row& other) {
                     return is_number(other[i]);
                   });
    }
    // R's header has no cell for the labels, and the names of a table that is all comments have no
    // numbers below them.
    is_heading = is_heading || (r == 0 && !row.has(is_number) && row.has(is_name));
    if (row.has(is_number)) {
      if (!is_heading || is_damaged_data(row, later[0], above > 0 ? &rows[above - 1] : nullptr))
        break;
    }
    if (is_heading) above = r + 1;
  }
  return above;
}

// Empty if `row` is a title.
std::vector<std::string> names_in(const Row& row, std::span<const Row> body,
                                  std::string_view text) {
  std::vector<std::string> names;
  names.reserve(row.size() + 1);
  for (const Cell& cell : row.cells) names.emplace_back(cell.text);
  if (body.empty()) return names;
  const Row& first = body[0];
  const bool has_label = first.cells[0].is_quoted || is_name(first[0]);
  if (first.size() == row.size() + 1 && has_label && !row[0].empty() &&
      std::ranges::all_of(row.cells, &Cell::is_quoted))
    names.insert(names.begin(), "");
  // The name of a lone column may have spaces.
  const auto is_lone = [](const Row& other) { return other.size() == 1; };
  if (row.size() > 1 && std::ranges::all_of(body, is_lone) && first.cells[0].ends_row)
    return {std::string(trimmed(text.substr(row.begin, row.end - row.begin)))};
  if (names.size() < first.size() || (names.size() > first.size() && first.cells.back().ends_row))
    names.clear();
  return names;
}

}  // namespace

TextHead head_of(std::string_view start, bool is_whole, std::string_view comment_marks,
                 bool has_header) {
  // Excel takes a first line such as "sep=;" for the separator, so exporters write one.
  if (start.starts_with("sep=") && start.find_first_of("\r\n") == 5 &&
      !start.substr(6).starts_with("sep=")) {
    const std::size_t bytes = start.substr(5).starts_with("\r\n") ? 7 : 6;
    TextHead head = head_of(start.substr(bytes), is_whole, comment_marks, has_header);
    head.bytes += bytes;
    ++head.lines;
    return head;
  }
  TextHead head{{separator_of(start, is_whole, comment_marks), comment_marks}};
  const std::vector<Row> rows = first_rows(start, is_whole, head.dialect);
  std::size_t above = rows_above(rows);
  if (above > 0) head.names = names_in(rows[above - 1], std::span(rows).subspan(above), start);
  head.has_title = above > (head.names.empty() ? 0 : 1);
  if (has_header && head.names.empty() && above < rows.size())
    head.names = names_in(rows[above++], {}, start);

  if (!head.names.empty()) {
    head.dialect.comment_marks = {};
    head.bytes = rows[above - 1].end;
    head.lines = rows[above - 1].next_line;
    head.has_labels =
        head.names.size() > 1 && (head.names[0].empty() || head.names[0] == "Unnamed: 0");
    head.columns = std::ssize(head.names);
  } else if (above < rows.size()) {
    head.bytes = rows[above].begin;
    head.lines = rows[above].first_line;
    head.columns = std::ssize(rows[above].cells);
    // The first row may end in an empty cell, where the next has a number.
    if (!rows[above].cells.back().ends_row && above + 1 < rows.size())
      head.columns = std::max(head.columns, std::ssize(rows[above + 1].cells));
  }
  return head;
}

}  // namespace spatter
