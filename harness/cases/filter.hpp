#pragma once

#include "harness/cases/case.hpp"

namespace spatter {

/// Keeps the cases and names that Google Benchmark's filter would select: an unanchored POSIX
/// extended regular expression, negated by a leading '-'. Throws InputError if it is malformed or
/// selects nothing.
void apply_filter(const std::string& filter, std::vector<Case>& cases,
                  std::vector<std::string>& other_names);

}  // namespace spatter
