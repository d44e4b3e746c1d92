#pragma once

#include "patterns/read/input_file.hpp"

// Formats that users bring and we do not read. These throw an InputError that names the format and
// the way to convert it.
namespace spatter {

void refuse_foreign_file(InputFile& file);

/// For formats that are zip archives.
void refuse_foreign_archive(const Members& members);

}  // namespace spatter
