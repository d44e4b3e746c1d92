#include "text/columns.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>

#include "text/text.hpp"

namespace spatter {

// {fmt} pads by the width that the C++ standard gives each character.
std::size_t columns_of(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

std::string padded_to(std::string_view text, std::size_t columns) {
  return fmt::format("{:{}}", text, columns);
}

std::string wrapped(std::string_view start, std::string_view text, std::size_t indent) {
  std::string lines(start);
  std::size_t column = columns_of(start);
  bool has_word = false;
  const auto new_line = [&] {
    lines.append(1, '\n').append(indent, ' ');
    column = indent;
  };
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty()) continue;
    if (has_word && column + 1 + columns_of(word) > kTerminalColumns) {
      new_line();
    } else if (has_word) {
      lines += ' ';
      ++column;
    }
    for (const auto* next = word.begin(); next != word.end();) {
      const auto* const first = next;
      utf8::next(next, word.end());
      const std::string_view character(first, next);
      if (column + columns_of(character) > kTerminalColumns) new_line();
      lines += character;
      column += columns_of(character);
    }
    has_word = true;
  }
  return lines + '\n';
}

std::string aligned(const std::vector<Cells>& rows, std::string_view sides,
                    std::string_view indent) {
  std::vector<std::size_t> widths(sides.size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; row.size() > 1 && i < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::string text;
  for (const Cells& row : rows) {
    text += indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0 && row.size() > 1) continue;
      text += sides[i] == '<' || row.size() == 1 ? fmt::format("{:<{}}  ", row[i], widths[i])
                                                 : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace spatter
