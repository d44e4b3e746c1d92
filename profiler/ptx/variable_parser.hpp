#pragma once

#include <vector>

#include "profiler/ptx/lexer.hpp"
#include "profiler/ptx/syntax.hpp"

namespace spatter::ptx {

/// Whether a state space, such as ".shared", comes next.
bool at_declaration(const Lexer& lexer);

/// One entry of a parameter list.
Variable parse_parameter(Lexer& lexer);

/// A declaration of one or more variables, with its semicolon.
std::vector<Variable> parse_declaration(Lexer& lexer);

}  // namespace spatter::ptx
