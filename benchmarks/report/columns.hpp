#pragma once

#include <string>
#include <string_view>

// Text for a terminal. It must be valid UTF-8, as printable() makes it.
namespace spatter {

inline constexpr std::size_t kTerminalColumns = 100;

/// The columns that `text` takes at most: East Asian scripts and emoji take two a character.
std::size_t columns_of(std::string_view text);

/// `text` with spaces after it, up to `columns`.
std::string padded_to(std::string_view text, std::size_t columns);

/// `start`, then `text` in lines that fit the terminal, of which the later ones begin with `indent`
/// spaces. A word is broken only if no line can hold it.
std::string wrapped(std::string_view start, std::string_view text, std::size_t indent);

/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace spatter
