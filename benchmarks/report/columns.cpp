#include "benchmarks/report/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/text.hpp"

namespace spatter {
namespace {

// By the first byte of a character in UTF-8. All the wide ones lie past U+1000.
std::size_t columns_from(unsigned char byte) {
  return byte > 0xe0 ? 2 : (byte & 0xc0) == 0x80 ? 0 : 1;
}

}  // namespace

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  for (const char byte : text) columns += columns_from(byte);
  return columns;
}

std::string padded_to(std::string_view text, std::size_t columns) {
  return std::string(text).append(columns - std::min(columns, columns_of(text)), ' ');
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
    for (const char byte : word) {
      if (column + columns_from(byte) > kTerminalColumns) new_line();
      lines += byte;
      column += columns_from(byte);
    }
    has_word = true;
  }
  return lines + '\n';
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace spatter
