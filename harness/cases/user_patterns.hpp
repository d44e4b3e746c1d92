#pragma once

#include "harness/cases/request.hpp"

namespace spatter {

/// The one of all_benchmarks() that runs the users' own patterns.
const Benchmark& user_benchmark();

/// Reads the request's decks, patterns and matrices, and gives a case for each entry, with what
/// the entry's keys say of shape, threads, runs, vec and block. Throws InputError.
std::vector<Case> user_cases(const Request& request, Remarks& remarks);

}  // namespace spatter
