#include "patterns/read/matrix_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Words = std::vector<std::string_view>;

void split_words(std::string_view line, Words& words) {
  words.clear();
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] != ' ' && line[i] != '\t') continue;
    if (i > start) words.push_back(line.substr(start, i - start));
    start = i + 1;
  }
}

std::string one_of(std::string_view word, const Words& choices) {
  std::string choice = lower_case(word);
  if (std::ranges::find(choices, choice) == choices.end()) {
    throw InputError(fmt::format("{} is none of {}", in_quotes(word), fmt::join(choices, ", ")));
  }
  return choice;
}

// Values play no part in the accesses, but a line without one is a sign of a damaged file.
void require_value(std::string_view word) {
  const std::string_view number = word.substr(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const char* stop = std::from_chars(number.data(), number.data() + number.size(), value).ptr;
  const std::string_view rest = number.substr(stop - number.data());
  const bool fortran_exponent = rest.starts_with('D') || rest.starts_with('d');
  if (stop == number.data() || !(rest.empty() || fortran_exponent)) {
    throw InputError(in_quotes(word) + " is not a number");
  }
}

// From 0.
Index coordinate(std::string_view what, std::string_view word, Index size) {
  return at_place(what, [&] {
    if (word == "0") {
      throw InputError(
          "it is 0, so the file looks 0-based, but Matrix Market counts from 1. Add 1 to each row "
          "and column, or drop the banner and the sizes and name it .txt, as an edge list");
    }
    return parse_integer(word, 1, size) - 1;
  });
}

class Reader {
 public:
  explicit Reader(InputFile& file) : file_(file) {}

  MatrixCells read() {
    read_banner();
    read_size();
    for (Index entry = 0; entry < stored_; ++entry) {
      if (!next_line()) {
        throw InputError(fmt::format("the file ends after {} of its {} entries", entry, stored_));
      }
      read_entry();
    }
    if (next_line()) throw InputError(fmt::format("more entries than the {} declared", stored_));
    if (dense_) add_every_cell();
    return std::move(matrix_);
  }

 private:
  bool next_line(bool skip_comments = true) {
    while (const auto line = file_.read_line()) {
      split_words(*line, words_);
      if (!words_.empty() && !(skip_comments && words_[0].starts_with('%'))) return true;
    }
    return false;
  }

  void read_banner() {
    const std::string first = next_line(false) ? lower_case(words_[0]) : "";
    if ((first != "%%matrixmarket" && first != "%matrixmarket") || words_.size() != 5) {
      throw InputError("expected a banner such as '%%MatrixMarket matrix coordinate real general'");
    }
    vector_ = one_of(words_[1], {"matrix", "vector"}) == "vector";
    dense_ = one_of(words_[2], {"coordinate", "array"}) == "array";
    const std::string field =
        one_of(words_[3], {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    values_ = field == "pattern" ? 0 : field == "complex" ? 2 : 1;
    const std::string symmetry =
        one_of(words_[4], {"general", "symmetric", "skew-symmetric", "hermitian"});
    mirrored_ = symmetry != "general";
    skew_ = symmetry == "skew-symmetric";
    if (dense_ && values_ == 0) throw InputError("an array cannot be a pattern");
  }

  void require_words(std::size_t count, std::string_view what) const {
    if (words_.size() != count) {
      throw InputError(fmt::format("{} needs {} numbers, not {}", what, count, words_.size()));
    }
  }

  // A vector is read as one row.
  void read_size() {
    if (!next_line()) throw InputError("the file ends before the line with the sizes");
    require_words(coordinates() + (dense_ ? 0 : 1), "the line with the sizes");
    matrix_.rows = vector_ ? 1 : parse_integer(words_[0], 0);
    matrix_.columns = parse_integer(words_[coordinates() - 1], 0);
    if (mirrored_ && matrix_.rows != matrix_.columns)
      throw InputError("a symmetric matrix must be square");
    stored_ =
        dense_ ? checked_multiply(matrix_.rows, matrix_.columns) : parse_integer(words_.back(), 0);
    require_room(stored_);
    if (stored_ == 0) throw InputError("the matrix has no entries, so there is nothing to run");
    if (dense_ && mirrored_) stored_ = (stored_ + (skew_ ? -matrix_.rows : matrix_.rows)) / 2;
  }

  void read_entry() {
    const std::size_t first_value = dense_ ? 0 : coordinates();
    // Files marked `pattern` sometimes carry values all the same.
    if (values_ > 0 || words_.size() < first_value)
      require_words(first_value + values_, "an entry");
    for (std::size_t i = first_value; i < words_.size(); ++i) require_value(words_[i]);
    if (dense_) return;
    const Index row = vector_ ? 0 : coordinate("row", words_[0], matrix_.rows);
    const Index column = coordinate("column", words_[first_value - 1], matrix_.columns);
    matrix_.add(row, column);
    if (mirrored_ && row != column) matrix_.add(column, row);
  }

  std::size_t coordinates() const { return vector_ ? 1 : 2; }

  void add_every_cell() {
    matrix_.cells.reserve(matrix_.rows * matrix_.columns);
    for (Index i = 0; i < matrix_.rows * matrix_.columns; ++i)
      matrix_.add(i / matrix_.columns, i % matrix_.columns);
  }

  InputFile& file_;
  Words words_;
  MatrixCells matrix_;
  Index stored_ = 0;
  std::size_t values_ = 0;  // numbers in each entry's value
  bool vector_ = false;
  bool dense_ = false;
  bool mirrored_ = false;
  bool skew_ = false;
};

}  // namespace

bool is_matrix_market(InputFile& file) {
  const std::string_view start = trimmed(file.peek(InputFile::kWindow));
  return lower_case(start.substr(0, 20)).find("matrixmarket") != std::string::npos;
}

MatrixCells read_matrix_market(InputFile& file) {
  return at_line(file, [&] { return Reader(file).read(); });
}

}  // namespace spatter
