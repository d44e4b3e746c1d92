#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text for a terminal. It must be valid UTF-8, as printable() makes it.
namespace spatter {

inline constexpr std::size_t kTerminalColumns = 100;

/// The columns that `text` takes. East Asian scripts and emoji take two a character.
std::size_t columns_of(std::string_view text);

/// `text` with spaces after it, up to `columns`.
std::string padded_to(std::string_view text, std::size_t columns);

/// `start`, then `text` in lines that fit the terminal, of which the later ones begin with `indent`
/// spaces. A word is broken only if no line can hold it.
std::string wrapped(std::string_view start, std::string_view text, std::size_t indent);

using Cells = std::vector<std::string>;

/// A table. `sides` has a '<' or a '>' for each column. An empty column takes no room, and a row of
/// one cell is a line of text.
std::string aligned(const std::vector<Cells>& rows, std::string_view sides,
                    std::string_view indent = "  ");

/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace spatter
