#pragma once

#include "benchmarks/cases/request.hpp"

namespace spatter {

/// Reads the request's decks, patterns and matrices, and gives a case for each entry, with what
/// the entry's keys say of threads, runs, vec and block. Throws InputError.
std::vector<Case> user_cases(const Request& request, std::vector<std::string>& warnings);

}  // namespace spatter
