#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spatter::ptx {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kName, kDotted, kNumber, kString, kSymbol };

  Kind kind = Kind::kEnd;
  std::string_view text;  ///< Without the dot of ".u32" or the quotes of a string.
  std::uint32_t line = 1;
};

/// Cuts PTX into tokens, with one token of look-ahead. Errors are InputErrors with file and line.
class Lexer {
 public:
  Lexer(std::string_view text, std::string file);

  const Token& peek() const { return token_; }
  Token next();

  bool at(Token::Kind kind) const { return token_.kind == kind; }
  /// `spelling` is a symbol such as "{" or a directive such as ".reg".
  bool at(std::string_view spelling) const;
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  std::string_view expect(Token::Kind kind, std::string_view what);

  /// Passes over text that is no PTX, up to the next line that starts with ".version".
  void skip_to_module();

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void skip_blanks();
  std::size_t end_of_word(std::size_t from) const;
  std::size_t end_of_number() const;
  std::size_t end_of_string() const;

  std::string_view text_;
  std::string file_;
  std::size_t position_ = 0;
  std::uint32_t line_ = 1;
  Token token_;
};

}  // namespace spatter::ptx
