#include "patterns/read/text_cells.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// Excel's, with the German, French and Spanish spellings of the commonest.
constexpr auto kErrorWords = std::to_array<std::string_view>(
    {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
     "#ERROR!", "#NV", "#BEZUG!", "#WERT!", "#N/D", "#VALEUR!"});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool ends_line(char c) { return c == '\n' || c == '\r'; }

// Such a cell starts with #, but is no comment.
bool starts_with_error(std::string_view text) {
  if (is_overflow(trimmed(text.substr(0, text.find_first_of(",;\t\r\n"))))) return true;
  return std::ranges::any_of(kErrorWords, [&](std::string_view word) {
    if (!text.starts_with(word)) return false;
    const std::size_t next = text.find_first_not_of(' ', word.size());
    return next == std::string_view::npos ||
           std::isalpha(static_cast<unsigned char>(text[next])) == 0;
  });
}

class Scanner {
 public:
  Scanner(std::string_view rest, const Dialect& dialect)
      : rest_(rest), dialect_(dialect), by_spaces_(dialect.separator == " " || dialect.is_loose) {}

  Cell scan() {
    skip_spaces();
    const std::size_t start = at_;
    if (sees('"')) skip_quoted();
    const std::size_t closed = at_;
    // NetworkX ends an edge with its attributes, as {'weight': 3}.
    if (by_spaces_ && sees('{')) skip_to_line_end();
    while (at_ < rest_.size() && (is_digit(rest_[at_]) || !ends_cell(start))) ++at_;
    cell_.text = trimmed(rest_.substr(start, at_ - start));
    if (closed > start && cell_.is_closed && cell_.text.size() == closed - start) {
      cell_.text = trimmed(cell_.text.substr(1, cell_.text.size() - 2));
      cell_.is_quoted = true;
    }
    skip_spaces();
    if (sees_comment()) skip_to_line_end();
    cell_.ends_row = at_ == rest_.size() || ends_line(rest_[at_]);
    if (cell_.ends_row && at_ < rest_.size()) {
      at_ += rest_.substr(at_).starts_with("\r\n") ? 2 : 1;
      ++cell_.line_ends;
    } else if (!cell_.ends_row && !by_spaces_) {
      at_ += dialect_.separator.size();
    } else if (sees_loose_separator()) {
      ++at_;
    }
    cell_.bytes = at_;
    return cell_;
  }

 private:
  bool sees(char c) const { return at_ < rest_.size() && rest_[at_] == c; }
  bool sees_space() const { return sees(' ') || (sees('\t') && dialect_.separator != "\t"); }
  bool sees_loose_separator() const { return dialect_.is_loose && (sees(',') || sees(';')); }
  bool sees_comment() const {
    return at_ < rest_.size() && dialect_.comment_marks.find(rest_[at_]) != rest_.npos &&
           !starts_with_error(rest_.substr(at_));
  }

  bool ends_cell(std::size_t start) const {
    return ends_line(rest_[at_]) || sees_loose_separator() ||
           (by_spaces_ ? sees_space() : rest_.substr(at_).starts_with(dialect_.separator)) ||
           ((at_ == start || rest_[at_ - 1] == ' ' || rest_[at_ - 1] == '\t') && sees_comment());
  }

  void skip_spaces() {
    while (sees_space()) ++at_;
  }
  void skip_to_line_end() { at_ = std::min(rest_.find_first_of("\r\n", at_), rest_.size()); }

  // A doubled quote ends one quoted part and starts the next.
  void skip_quoted() {
    while (sees('"')) {
      const std::size_t close = rest_.find('"', at_ + 1);
      cell_.is_closed = close != rest_.npos;
      for (const std::size_t end = cell_.is_closed ? close + 1 : rest_.size(); at_ < end; ++at_)
        cell_.line_ends += ends_line(rest_[at_]) && !rest_.substr(at_).starts_with("\r\n") ? 1 : 0;
    }
  }

  std::string_view rest_;
  const Dialect& dialect_;
  bool by_spaces_;
  std::size_t at_ = 0;
  Cell cell_;
};

}  // namespace

Cell scan_cell(std::string_view rest, const Dialect& dialect) {
  // Files hold hundreds of millions of plain numbers.
  const std::size_t digits = std::ranges::find_if_not(rest, is_digit) - rest.begin();
  if (digits > 0 && digits + 1 < rest.size()) {
    const bool ends_row = rest[digits] == '\n';
    if (ends_row || (dialect.separator == rest.substr(digits, 1) && is_digit(rest[digits + 1])))
      return {rest.substr(0, digits), digits + 1, ends_row ? 1 : 0, false, true, ends_row};
  }
  return Scanner(rest, dialect).scan();
}

bool is_number(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::string_view mantissa = cell.substr(0, cell.find_first_of("eE"));
  return std::ranges::any_of(mantissa, is_digit) &&
         mantissa.find_first_not_of("0123456789.") == cell.npos &&
         cell.find_first_not_of("0123456789+-", mantissa.size() + 1) == cell.npos;
}

// Digits in another width would be lost too if they passed for a header.
bool is_name(std::string_view cell) {
  constexpr auto kMissing =
      std::to_array<std::string_view>({"", "nan", "na", "n/a", "null", "none", "inf"});
  if (std::ranges::count(kMissing, lower_case(cell)) > 0 || (cell >= "\uff10" && cell < "\uff1a") ||
      cell.starts_with("\u2212"))
    return false;
  const auto first = static_cast<unsigned char>(cell[0]);
  return std::isalpha(first) != 0 || first == '_' || first >= 0x80;
}

bool is_overflow(std::string_view cell) {
  return cell.size() > 1 && cell.find_first_not_of('#') == cell.npos;
}

Index parse_cell(std::string_view cell) {
  try {
    return parse_integer(cell);
  } catch (const InputError&) {
    if (cell.empty())
      throw InputError("a cell is empty; delete its row, or write -1 there and give --fill=-1");
    if (starts_with_error(cell))
      throw InputError(in_quotes(cell) + " is a spreadsheet's error, not an index; mend that cell");
    if (is_digit(cell.back()) && is_number(cell.substr(0, cell.find_first_of(",' \xc2\xe2"))) &&
        !is_number(cell)) {
      throw InputError(in_quotes(cell) +
                       " has a thousands separator or a decimal comma; save it without");
    }
    throw;
  }
}

}  // namespace spatter
