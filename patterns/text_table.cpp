#include "patterns/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Cells = std::vector<std::string_view>;

// Excel's, with the German, French and Spanish spellings of the commonest.
constexpr auto kErrorWords = std::to_array<std::string_view>(
    {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
     "#ERROR!", "#NV", "#BEZUG!", "#WERT!", "#N/D", "#VALEUR!"});

std::string_view without_comment(std::string_view line, std::string_view marks) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    quoted = quoted != (line[i] == '"');
    if (!quoted && marks.find(line[i]) != std::string_view::npos &&
        !starts_with_error_word(line.substr(i)))
      return line.substr(0, i);
  }
  return line;
}

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

// A separator of ' ' stands for any run of spaces and tabs.
void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      quoted = quoted != (line[i] == '"');
      if (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t'))) continue;
    }
    std::string_view cell = trimmed(line.substr(start, i - start));
    start = i + 1;
    if (cell.empty() && separator == ' ') continue;
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
}

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

char separator_of(std::string_view first, std::string_view second) {
  for (const char separator : {'\t', ';', ','}) {
    const std::size_t count = cells_of(first, separator).size();
    // Tabs also line up columns, several at a time.
    if (count > 1 && (separator != '\t' || count == cells_of(second, separator).size()))
      return separator;
  }
  return ' ';
}

bool is_number(std::string_view cell) {
  return !cell.empty() && std::string_view("0123456789+-.").find(cell[0]) != std::string_view::npos;
}

// Not a missing value, or digits in another width, which would be lost if they passed for a header.
bool is_name(std::string_view cell) {
  constexpr auto kMissing =
      std::to_array<std::string_view>({"", "nan", "na", "n/a", "null", "none", "inf"});
  if (std::ranges::count(kMissing, lower_case(cell)) > 0 || (cell >= "\uff10" && cell < "\uff1a"))
    return false;
  const auto first = static_cast<unsigned char>(cell[0]);
  return std::isalpha(first) != 0 || first == '_' || first >= 0x80;
}

// Two rows of words above the numbers are a title and a header, or a header and a mistake.
void refuse_title(std::string_view first, std::string_view second, std::string_view third) {
  const auto is_words = [&](char separator) {
    return std::ranges::all_of(cells_of(second, separator), is_name);
  };
  const char separator = separator_of(second, third);
  if (!is_name(first.substr(first.find_first_not_of(" \t,;\""))) || !is_words(separator) ||
      !is_words(separator_of(first, second)) ||
      std::ranges::none_of(cells_of(third, separator), is_number))
    return;
  throw InputError(fmt::format(
      "the first two rows, {} and {}, are both words; if the first is a title, delete it or start "
      "it with #",
      in_quotes(first), in_quotes(second)));
}

// Excel takes a first line such as "sep=;" for the separator, so exporters write one.
void skip_separator_line(InputFile& file) {
  const std::string_view start = file.peek(6).substr(0, 6);
  if (start.starts_with("sep=") && start.find_first_of("\r\n") == 5) file.read_line();
}

}  // namespace

bool starts_with_error_word(std::string_view text) {
  return std::ranges::any_of(kErrorWords, [&](std::string_view word) {
    if (!text.starts_with(word)) return false;
    const std::size_t next = text.find_first_not_of(' ', word.size());
    return next == std::string_view::npos ||
           std::isalpha(static_cast<unsigned char>(text[next])) == 0;
  });
}

Index parse_cell(std::string_view cell) {
  try {
    return parse_integer(cell);
  } catch (const InputError&) {
    if (starts_with_error_word(cell))
      throw InputError(in_quotes(cell) + " is a spreadsheet's error, not an index; mend that cell");
    if (is_number(cell) && cell.find_first_of(",' \xc2\xe2") != std::string_view::npos) {
      throw InputError(in_quotes(cell) +
                       " has a thousands separator or a decimal comma; save it without");
    }
    throw;
  }
}

TextTable::TextTable(InputFile& file, std::string_view comment_marks)
    : file_(file), comment_marks_(comment_marks) {
  skip_separator_line(file);
  Cells lines;
  for (std::string_view rest = file.peek(InputFile::kWindow); !rest.empty() && lines.size() < 3;) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::string_view line = without_comment(rest.substr(0, end), comment_marks);
    if (!is_blank(line)) lines.push_back(line);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (lines.empty()) return;
  if (lines.size() == 3) {
    refuse_title(lines[0], lines[1], lines[2]);
    lines.pop_back();
  }
  separator_ = separator_of(lines.front(), lines.back());
  Cells first = cells_of(lines.front(), separator_);
  const Cells second = cells_of(lines.back(), separator_);
  // The name of a lone column may have spaces.
  if (separator_ == ' ' && second.size() == 1 && std::ranges::none_of(first, is_number))
    first = cells_of(lines.front(), '\n');
  columns_ = std::ssize(first);
  if (lines.size() < 2 || first.empty() || second.empty()) return;

  has_labels_ = first.size() > 1 && first.size() == second.size() && !first[1].empty() &&
                !second[0].empty() && (first[0].empty() || first[0] == "Unnamed: 0");
  header_is_next_ = has_labels_ || std::ranges::all_of(first, is_name);
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (is_name(first[i]) && !is_name(second[i])) header_is_next_ = true;
  }
  if (header_is_next_) names_.assign(first.begin(), first.end());
}

bool TextTable::next_row() {
  while (const auto whole = file_.read_line()) {
    const std::string_view line = without_comment(*whole, comment_marks_);
    if (is_blank(line) || std::exchange(header_is_next_, false)) continue;
    split_cells(line, separator_, cells_);
    if (std::ssize(cells_) == columns_) return true;
    throw InputError(fmt::format(
        "it has {} cells, but the first row has {}{}", cells_.size(), columns_,
        std::ssize(cells_) > columns_ ? "; do its numbers have thousands separators?" : ""));
  }
  return false;
}

}  // namespace spatter
