#include "patterns/text_indices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "patterns/text.hpp"
#include "patterns/text_table.hpp"

namespace spatter {
namespace {

bool names_a_total(std::string_view cell) {
  if (cell.empty() || cell[0] <= '9') return false;
  const std::string word = lower_case(cell);
  return word.starts_with("total") || word == "grand total" || word == "sum";
}

IndexTable read_columns(InputFile& file, TextTable& rows, const std::vector<std::string>& wanted) {
  // A separator at the end of each line makes a column with no name.
  Index last = rows.columns() - 1;
  while (wanted.empty() && last > 0 && rows.names()[last].empty()) --last;
  if (wanted.empty() && last > (rows.has_labels() ? 1 : 0)) {
    throw InputError(fmt::format("it has {} columns ({}); choose one or more with --column",
                                 rows.columns(), quoted_list(rows.names())));
  }
  const std::vector<Index> chosen =
      wanted.empty() ? std::vector{last} : column_positions(wanted, rows.names(), rows.columns());
  IndexTable table{.columns = rows.columns(), .row_length = std::ssize(chosen)};
  if (wanted.empty()) table.heading = rows.names()[last];
  Index total_line = 0;
  at_line(file, [&] {
    for (; rows.next_row(); ++table.rows) {
      total_line = names_a_total(rows.cell(0)) ? file.line_number() : 0;
      for (const Index column : chosen) {
        if (!rows.cell(column).empty()) {
          require_room(std::ssize(table.indices) + 1);
          table.indices.push_back(parse_cell(rows.cell(column)));
        } else if (std::exchange(table.row_length, 0) > 0) {
          table.warnings.push_back(
              fmt::format("empty cells are left out, the first on line {}", file.line_number()));
        }
      }
    }
  });
  if (total_line > 0) {
    table.warnings.push_back(fmt::format(
        "line {}: the last row is read as indices, but looks like a total; delete it", total_line));
  }
  return table;
}

bool is_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

// Commas and spaces separate indices, but spreadsheets also write 1,024 and 1 024.
class DigitGroups {
 public:
  /// `joint` is the only character between this number and the last one, or else 0.
  void see(std::string_view number, char joint, Index line) {
    const bool is_group = may_lead_ && number.size() == 3 && (joint == ',' || joint == ' ');
    const bool is_padded = number.size() > 1 && number[0] == '0' && is_digits(number);
    if (is_padded && !pads_ && (is_group || (joint == ',' && number == "00"))) {
      throw InputError(fmt::format(
          "the group {} follows a thousands separator or a decimal comma; save it without",
          in_quotes(number)));
    }
    pads_ = pads_ || is_padded;
    if (is_group && joint == ',' && first_group_ == 0) first_group_ = line;
    all_are_groups_ = all_are_groups_ && (is_group || (joint == 0 && number.size() <= 3));
    may_lead_ = number.size() <= 3 && is_digits(number);
    if (number.ends_with(".000") && number.size() <= 7 && first_point_ == 0) first_point_ = line;
    has_plain_ = has_plain_ || may_lead_;
  }

  std::optional<std::string> doubt() const {
    const bool by_commas = first_group_ > 0 && all_are_groups_;
    if (!by_commas && !(first_point_ > 0 && has_plain_)) return {};
    return fmt::format(
        "line {}: the {} is not read as a thousands separator; if it is one, save "
        "the file without",
        by_commas ? first_group_ : first_point_, by_commas ? "comma" : "point");
  }

 private:
  Index first_group_ = 0;
  Index first_point_ = 0;
  bool may_lead_ = false;
  bool pads_ = false;  // as in "007,120,033"
  bool all_are_groups_ = true;
  bool has_plain_ = false;
};

// A list may be one line of any length, so it is read a number at a time.
class ListReader {
 public:
  explicit ListReader(InputFile& file) : file_(file), line_(file.line_number() + 1) {}

  IndexTable read() {
    try {
      for (std::string_view rest; !(rest = file_.peek(kLongestNumber)).empty();) {
        const bool is_number = !in_comment_ && (!separates(rest[0]) ||
                                                (rest[0] == '#' && starts_with_error_word(rest)));
        file_.skip(is_number ? take_number(rest.substr(0, kLongestNumber)) : take_separator(rest));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", line_, error.what()));
    }
    end_row();
    if (const auto doubt = groups_.doubt(); doubt && table_.rows > 1)
      table_.warnings.push_back(*doubt);
    if (is_ragged_ || table_.rows < 2) table_.rows = table_.columns = 0;
    table_.row_length = table_.columns;
    if (table_.warnings.empty()) question_shape();
    return std::move(table_);
  }

 private:
  static constexpr std::size_t kLongestNumber = 256;

  static bool separates(char c) {
    return c == ',' || c == ';' || c == '#' || static_cast<unsigned char>(c) <= ' ';
  }

  std::size_t take_separator(std::string_view rest) {
    const bool ends_line = rest[0] == '\n' || (rest[0] == '\r' && !rest.starts_with("\r\n"));
    in_comment_ = !ends_line && (in_comment_ || rest[0] == '#');
    joint_ = after_number_ && !ends_line ? rest[0] : '\0';
    after_number_ = false;
    if (ends_line) {
      end_row();
      ++line_;
    }
    return 1;
  }

  std::size_t take_number(std::string_view rest) {
    const std::size_t close = rest[0] == '"' ? rest.find_first_of("\"\r\n", 1) : 0;
    if (rest[0] == '"' && (close == std::string_view::npos || rest[close] != '"'))
      throw InputError("a quotation mark is not closed");
    const std::size_t length =
        close > 0 ? close + 1
                  : std::find_if(rest.begin() + 1, rest.end(), separates) - rest.begin();
    if (length == kLongestNumber) throw InputError("a number is past the limit of 255 characters");
    const std::string_view number =
        close > 0 ? trimmed(rest.substr(1, close - 1)) : rest.substr(0, length);
    if (number.empty()) return length;  // how pandas writes an empty row
    groups_.see(number, joint_, line_);
    require_room(std::ssize(table_.indices) + 1);
    try {
      table_.indices.push_back(parse_cell(number));
    } catch (const InputError& error) {
      if (in_row_ == 0) throw;
      throw InputError(fmt::format("{}; --column takes one column of a table", error.what()));
    }
    ++in_row_;
    after_number_ = true;
    return length;
  }

  void end_row() {
    if (in_row_ == 0) return;
    if (table_.rows++ == 0) table_.columns = in_row_;
    is_ragged_ = is_ragged_ || in_row_ != table_.columns;
    in_row_ = 0;
  }

  bool has_row_numbers() const {
    const Index first = table_.indices[0];
    for (Index row = 0; row < table_.rows; ++row) {
      if ((first != 0 && first != 1) || table_.indices[row * table_.columns] != first + row)
        return false;
    }
    return true;
  }

  // Rows of four or more are mostly a mesh's cells, or a long list that was wrapped.
  void question_shape() {
    if (table_.columns < 2) return;
    const std::string shape = fmt::format("all {} columns are read as indices", table_.columns);
    if (table_.columns == 3 && table_.indices[2] == table_.rows - 1) {
      table_.warnings.push_back(shape +
                                ", but the first row looks like a matrix's sizes; give it a Matrix "
                                "Market banner and use --matrix, or choose with --column");
    } else if (has_row_numbers()) {
      table_.warnings.push_back(
          shape + ", but the first looks like row numbers; --column=2 takes the second");
    } else if (table_.columns <= 3) {
      table_.warnings.push_back(shape +
                                "; choose with --column, or give an edge list with --matrix");
    }
  }

  InputFile& file_;
  IndexTable table_;
  DigitGroups groups_;
  Index line_;
  Index in_row_ = 0;
  char joint_ = 0;
  bool after_number_ = false;
  bool in_comment_ = false;
  bool is_ragged_ = false;
};

}  // namespace

IndexTable read_text_indices(InputFile& file, const std::vector<std::string>& columns) {
  TextTable rows(file, "#");
  if (columns.empty() && rows.names().empty()) return ListReader(file).read();
  return read_columns(file, rows, columns);
}

}  // namespace spatter
