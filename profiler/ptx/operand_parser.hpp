#pragma once

#include <cstdint>

#include "profiler/ptx/lexer.hpp"
#include "profiler/ptx/syntax.hpp"

namespace spatter::ptx {

/// How deep braces, brackets and parentheses may nest.
inline constexpr int kDeepestNesting = 64;

/// One operand. In a call, parentheses hold a list; elsewhere they group a constant expression.
Operand parse_operand(Lexer& lexer, bool in_call = false);

/// A literal integer of at most `most`.
std::uint64_t parse_count(Lexer& lexer, std::uint64_t most);

}  // namespace spatter::ptx
