#pragma once

#include "benchmarks/report/result_file.hpp"

namespace spatter {

/// Of the cases' names, passes, threads and indices.
std::string digest_of_cases(const std::vector<Case>& cases);

/// Whatever the user chose that changes a row, by the flag that sets it.
std::map<std::string, std::string> settings_of(const RunFacts& facts);

/// Takes the groups that ended in --benchmark_out, if there is such a file. Throws InputError on
/// every rank if it is not a result of these flags on this machine.
void resume(RunOutcome& outcome, const RunFacts& facts);

}  // namespace spatter
