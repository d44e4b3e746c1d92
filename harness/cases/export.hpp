#pragma once

#include <ostream>

#include "harness/cases/case.hpp"

namespace spatter {

/// Writes each distinct pattern of `cases` as an entry of a Spatter 2.1 deck. Throws InputError if
/// none can be written.
void export_deck(std::ostream& out, const std::vector<Case>& cases,
                 std::vector<std::string>& warnings);

}  // namespace spatter
