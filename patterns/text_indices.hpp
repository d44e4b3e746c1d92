#pragma once

#include "patterns/index_table.hpp"
#include "patterns/input_file.hpp"

namespace spatter {

/// The given columns of a table, or the only one under a header. Failing both, every number between
/// spaces, commas, semicolons or line ends. `#` starts a comment. Throws InputError.
IndexTable read_text_indices(InputFile& file, const std::vector<std::string>& columns);

}  // namespace spatter
