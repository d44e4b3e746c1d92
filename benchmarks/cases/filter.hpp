#pragma once

#include "benchmarks/cases/case.hpp"

namespace spatter {

/// The cases that Google Benchmark's filter would select: an unanchored POSIX extended regular
/// expression, negated by a leading '-'. Throws InputError if it is malformed or selects nothing.
std::vector<Case> filtered(std::vector<Case> cases, const std::string& filter);

}  // namespace spatter
