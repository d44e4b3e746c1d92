#include "profiler/ptx/operand_parser.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <utility>

#include "text/text.hpp"

namespace spatter::ptx {
namespace {

using Kind = Operand::Kind;

template <class Number, class... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return result.ec == std::errc() && result.ptr == text.data() + text.size();
}

bool read_literal(std::string_view text, Operand& literal) {
  const char radix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (radix == 'f' || radix == 'd') {
    literal.kind = radix == 'f' ? Kind::kSingle : Kind::kDouble;
    return text.size() == (radix == 'f' ? 10 : 18) && read_whole(text.substr(2), literal.value, 16);
  }
  if (radix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    if (!read_whole(text, real)) return false;
    literal.kind = Kind::kDouble;
    literal.value = std::bit_cast<std::uint64_t>(real);
    return true;
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  if (radix == 'x' || radix == 'b') {
    return read_whole(text.substr(2), literal.value, radix == 'x' ? 16 : 2);
  }
  return read_whole(text, literal.value, text.starts_with('0') ? 8 : 10);
}

Operand parse_literal(Lexer& lexer) {
  if (!lexer.at(Token::Kind::kNumber)) lexer.fail_expecting("a number");
  Operand literal;
  if (!read_literal(lexer.peek().text, literal)) {
    lexer.fail(fmt::format("{} is no number of 64 bits or fewer", in_quotes(lexer.peek().text)));
  }
  lexer.next();
  return literal;
}

// 0 for a token that is no binary operator.
int precedence(const Lexer& lexer) {
  constexpr std::pair<std::string_view, int> kOperators[] = {
      {"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6}};
  for (const auto& [symbol, level] : kOperators) {
    if (lexer.at(symbol)) return level;
  }
  return 0;
}

std::uint64_t fold(const Lexer& lexer, char operation, std::uint64_t a, std::uint64_t b) {
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  switch (operation) {
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '&':
      return a & b;
    case '<':
      return a << (b & 63);
    case '>':
      return signed_a >> (b & 63);
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    default:
      if (b == 0) lexer.fail("a constant is divided by zero");
      return signed_b == -1 ? -a : signed_a / signed_b;
  }
}

Operand parse_expression(Lexer& lexer, int depth, int least_precedence = 1);

Operand parse_items(Lexer& lexer, Kind kind, std::string_view closer, int depth) {
  Operand list;
  list.kind = kind;
  if (lexer.accept(closer)) return list;
  do {
    list.items.push_back(parse_expression(lexer, depth + 1));
  } while (lexer.accept(","));
  lexer.expect(closer);
  return list;
}

Operand parse_unary(Lexer& lexer, int depth) {
  const char operation = lexer.next().text[0];
  Operand operand = parse_expression(lexer, depth + 1, 7);
  if (operation == '+') return operand;
  if (operand.kind == Kind::kInteger) {
    const std::uint64_t value = operand.value;
    operand.value = operation == '-' ? -value : operation == '~' ? ~value : value == 0;
  } else if (operation == '!' && operand.kind == Kind::kName) {
    operand.negated = !operand.negated;
  } else if (operation == '-' && (operand.kind == Kind::kSingle || operand.kind == Kind::kDouble)) {
    operand.value ^= std::uint64_t{1} << (operand.kind == Kind::kSingle ? 31 : 63);
  } else {
    lexer.fail(fmt::format("'{}' cannot stand before this operand", operation));
  }
  return operand;
}

Operand parse_primary(Lexer& lexer, int depth) {
  if (depth > kDeepestNesting) {
    lexer.fail(fmt::format("an operand is nested more than {} deep", kDeepestNesting));
  }
  if (lexer.at("-") || lexer.at("+") || lexer.at("~") || lexer.at("!")) {
    return parse_unary(lexer, depth);
  }
  if (lexer.accept("{")) return parse_items(lexer, Kind::kList, "}", depth);
  if (lexer.accept("[")) return parse_items(lexer, Kind::kAddress, "]", depth);
  if (lexer.at(Token::Kind::kNumber)) return parse_literal(lexer);
  Operand operand;
  if (!lexer.at("(")) {
    operand.kind = Kind::kName;
    operand.name = lexer.expect(Token::Kind::kName, "an operand");
    if (lexer.at(Token::Kind::kDotted)) operand.component = lexer.next().text;
    if (operand.name == "WARP_SZ") return Operand{Kind::kInteger, false, 32, {}, {}, {}};
    // generic(x) is x here: a global or constant variable has one address.
    if (operand.name != "generic" || !lexer.at("(")) return operand;
  }
  lexer.expect("(");
  operand = parse_expression(lexer, depth + 1);
  lexer.expect(")");
  return operand;
}

Operand parse_expression(Lexer& lexer, int depth, int least_precedence) {
  Operand left = parse_primary(lexer, depth);
  for (int level = 0; (level = precedence(lexer)) >= least_precedence;) {
    const char operation = lexer.next().text[0];
    Operand right = parse_expression(lexer, depth + 1, level + 1);
    const bool displaced = left.kind == Kind::kName && (operation == '+' || operation == '-');
    if (right.kind == Kind::kInteger && (left.kind == Kind::kInteger || displaced)) {
      left.value = fold(lexer, operation, left.value, right.value);
    } else if (operation == '|' && left.kind != Kind::kPair && right.kind == Kind::kName) {
      left = Operand{Kind::kPair, false, 0, {}, {}, {std::move(left), std::move(right)}};
    } else {
      lexer.fail(fmt::format("'{}' cannot join these operands", operation));
    }
  }
  return left;
}

}  // namespace

Operand parse_operand(Lexer& lexer, bool in_call) {
  if (in_call && lexer.accept("(")) return parse_items(lexer, Kind::kList, ")", 0);
  return parse_expression(lexer, 0);
}

std::uint64_t parse_count(Lexer& lexer, std::uint64_t most) {
  const Operand literal = parse_literal(lexer);
  if (literal.kind != Kind::kInteger || literal.value > most) {
    lexer.fail(fmt::format("expected a whole number of at most {}", most));
  }
  return literal.value;
}

}  // namespace spatter::ptx
