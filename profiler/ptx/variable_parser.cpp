#include "profiler/ptx/variable_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>

#include "profiler/ptx/operand_parser.hpp"
#include "text/text.hpp"

namespace spatter::ptx {
namespace {

constexpr std::uint64_t kLargestVariable = std::uint64_t{1} << 39;
constexpr std::uint64_t kLargestAlignment = 1 << 20;

// Everything before the name. `bytes` is left as the size of one element.
Variable parse_attributes(Lexer& lexer) {
  if (!at_declaration(lexer)) lexer.fail_expecting("a declaration");
  Variable variable;
  variable.line = lexer.peek().line;
  variable.space = space_named(lexer.next().text).value_or(Space::kRegister);
  std::uint64_t width = 1;
  std::uint64_t alignment = 0;
  while (lexer.at(Token::Kind::kDotted)) {
    const std::string_view word = lexer.next().text;
    if (const auto type = type_named(word)) {
      variable.type = *type;
    } else if (word == "align") {
      const std::uint64_t value = parse_count(lexer, kLargestAlignment);
      if (!std::has_single_bit(value)) lexer.fail("an alignment must be a power of two");
      // After .ptr it is the alignment of what is pointed to.
      if (!variable.is_pointer) alignment = value;
    } else if (word == "v2" || word == "v4") {
      width = word[1] - '0';
    } else if (word == "ptr") {
      variable.is_pointer = true;
    } else if (word == "attribute") {
      lexer.expect("(");
      lexer.expect(".managed");
      lexer.expect(")");
    } else if (!variable.is_pointer || !space_named(word)) {
      lexer.fail(fmt::format("{} is no type or attribute of a variable", in_quotes(word)));
    }
  }
  if (variable.type.bytes == 0) lexer.fail_expecting("a type");
  variable.bytes = variable.type.bytes * width;
  variable.is_aggregate = width > 1;
  variable.alignment = std::max(alignment, variable.bytes);
  return variable;
}

// Adds the values of one initializer at `offset`, and returns the offset after them. `rows` holds
// the sizes of the rows that further braces stand for.
std::uint64_t parse_initializer(Lexer& lexer, Variable& variable, std::uint64_t offset,
                                std::span<const std::uint64_t> rows) {
  if (lexer.accept("{")) {
    if (rows.empty()) lexer.fail("an initializer has more braces than its variable has dimensions");
    std::uint64_t end = offset;
    do {
      end = parse_initializer(lexer, variable, end, rows.subspan(1));
      if (end > kLargestVariable) lexer.fail("an initializer is larger than 512 GiB");
    } while (lexer.accept(","));
    lexer.expect("}");
    return std::max(end, offset + rows[0]);
  }
  Operand value = parse_operand(lexer);
  std::uint8_t shift = 0;
  if (value.kind == Operand::Kind::kInteger && lexer.accept("(")) {  // 0xff00(address)
    shift = std::countr_zero(value.value) & 63;
    value = parse_operand(lexer);
    lexer.expect(")");
  }
  if (!value.items.empty() || variable.type.bytes > 8) lexer.fail("this is no initial value");
  const bool is_address = value.kind == Operand::Kind::kName;
  variable.initial.push_back(
      {offset, is_address ? value.value : literal_bits(value, variable.type), value.name, shift});
  return offset + variable.type.bytes;
}

Variable parse_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.expect(Token::Kind::kName, "a name");
  if (lexer.accept("<")) {
    variable.numbered = parse_count(lexer, kLargestVariable);
    lexer.expect(">");
  }
  std::vector<std::uint64_t> rows;
  while (lexer.accept("[")) {
    if (rows.size() == kDeepestNesting) lexer.fail("an array has too many dimensions");
    rows.push_back(lexer.at("]") ? 0 : parse_count(lexer, kLargestVariable));
    lexer.expect("]");
  }
  if (variable.is_aggregate) rows.push_back(variable.bytes / variable.type.bytes);
  variable.is_aggregate = !rows.empty();
  variable.bytes = variable.type.bytes;
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    if (*row != 0 && variable.bytes > kLargestVariable / *row) {
      lexer.fail(fmt::format("{} is larger than 512 GiB", in_quotes(variable.name)));
    }
    *row = variable.bytes *= *row;
  }
  if (!lexer.accept("=")) return variable;
  if (variable.type.kind == Type::Kind::kOpaque) {  // A sampler's settings.
    while (!lexer.at(";") && !lexer.at(Token::Kind::kEnd)) lexer.next();
    return variable;
  }
  const std::uint64_t end = parse_initializer(lexer, variable, 0, rows);
  if (variable.bytes == 0) variable.bytes = end;
  if (end > variable.bytes) {
    lexer.fail(fmt::format("{} has more initial values than elements", in_quotes(variable.name)));
  }
  return variable;
}

}  // namespace

bool at_declaration(const Lexer& lexer) {
  return lexer.at(Token::Kind::kDotted) && space_named(lexer.peek().text);
}

Variable parse_parameter(Lexer& lexer) { return parse_declarator(lexer, parse_attributes(lexer)); }

std::vector<Variable> parse_declaration(Lexer& lexer) {
  const Variable attributes = parse_attributes(lexer);
  std::vector<Variable> variables;
  do {
    variables.push_back(parse_declarator(lexer, attributes));
  } while (lexer.accept(","));
  lexer.expect(";");
  return variables;
}

}  // namespace spatter::ptx
