#include "profiler/ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::ptx {
namespace {

constexpr std::size_t kLongestToken = 16 << 10;
constexpr std::string_view kSymbols = "{}[]()<>,;:@!|+-*/=~&^";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

}  // namespace

Lexer::Lexer(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {
  if (text_.starts_with("\xff\xfe") || text_.starts_with("\xfe\xff")) {
    fail("the text is in UTF-16; save it as UTF-8");
  }
  if (text_.starts_with("\xef\xbb\xbf")) text_.remove_prefix(3);
  // PTX that was dumped from memory often keeps the terminator of its C string.
  while (text_.ends_with('\0')) text_.remove_suffix(1);
  next();
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    std::size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      length = rest.find("*/", 2);
      token_.line = line_;
      if (length == std::string_view::npos) fail("a comment is never closed");
      length += 2;
    } else if (std::string_view(" \t\r\n\f\v").find(rest[0]) == std::string_view::npos) {
      return;
    }
    for (std::size_t i = 0; i < length; ++i) {
      line_ += rest[i] == '\n' || (rest[i] == '\r' && !rest.substr(i).starts_with("\r\n"));
    }
    position_ += length;
  }
}

std::size_t Lexer::end_of_word(std::size_t from) const {
  while (from < text_.size() && is_word_character(text_[from])) ++from;
  return from;
}

std::size_t Lexer::end_of_number() const {
  std::size_t end = end_of_word(position_);
  if (end < text_.size() && text_[end] == '.') end = end_of_word(end + 1);
  const std::string_view mantissa = text_.substr(position_, end - position_ - 1);
  const bool signed_exponent = (text_[end - 1] == 'e' || text_[end - 1] == 'E') &&
                               mantissa.find_first_not_of("0123456789.") == mantissa.npos &&
                               end < text_.size() && (text_[end] == '+' || text_[end] == '-');
  return signed_exponent ? end_of_word(end + 1) : end;
}

std::size_t Lexer::end_of_string() const {
  for (std::size_t end = position_ + 1; end < text_.size() && text_[end] != '\n'; ++end) {
    if (text_[end] == '"') return end + 1;
    if (text_[end] == '\\') ++end;
  }
  fail("a string is never closed");
}

Token Lexer::next() {
  const Token current = token_;
  skip_blanks();
  token_ = {Token::Kind::kEnd, {}, line_};
  if (position_ == text_.size()) return current;

  const std::string_view rest = text_.substr(position_);
  std::size_t end = position_ + 1;
  if (is_digit(rest[0])) {
    token_.kind = Token::Kind::kNumber;
    end = end_of_number();
  } else if (is_word_character(rest[0]) || rest[0] == '%') {
    token_.kind = Token::Kind::kName;
    end = end_of_word(end);
  } else if (rest[0] == '.') {
    token_.kind = Token::Kind::kDotted;
    end = end_of_word(++position_);
    while (text_.substr(end).starts_with("::")) end = end_of_word(end + 2);
  } else if (rest[0] == '"') {
    token_.kind = Token::Kind::kString;
    end = end_of_string();
  } else if (kSymbols.find(rest[0]) != std::string_view::npos) {
    token_.kind = Token::Kind::kSymbol;
    if (rest.starts_with("<<") || rest.starts_with(">>")) ++end;
  } else {
    fail(fmt::format("the character {} has no place in PTX", in_quotes(rest.substr(0, 1))));
  }
  if (end - position_ > kLongestToken) fail("a name, number or string is longer than 16 KiB");
  token_.text = text_.substr(position_, end - position_);
  if (at(Token::Kind::kString)) token_.text = token_.text.substr(1, token_.text.size() - 2);
  position_ = end;
  return current;
}

bool Lexer::at(std::string_view spelling) const {
  if (spelling.starts_with('.'))
    return at(Token::Kind::kDotted) && token_.text == spelling.substr(1);
  return at(Token::Kind::kSymbol) && token_.text == spelling;
}

bool Lexer::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view spelling) {
  if (!accept(spelling)) fail_expecting(in_quotes(spelling));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return next().text;
}

void Lexer::skip_to_module() {
  while (position_ < text_.size()) {
    if (text_[position_++] != '\n') continue;
    ++line_;
    position_ = std::min(text_.find_first_not_of(" \t", position_), text_.size());
    if (text_.substr(position_).starts_with(".version")) break;
  }
  next();
}

void Lexer::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", printable(file_), token_.line, cause));
}

void Lexer::fail_expecting(std::string_view what) const {
  const std::string found = fmt::format("{}{}", at(Token::Kind::kDotted) ? "." : "", token_.text);
  fail(fmt::format("expected {}, but found {}", what,
                   at(Token::Kind::kEnd) ? "the end of the file" : in_quotes(found)));
}

}  // namespace spatter::ptx
