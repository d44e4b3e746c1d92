#pragma once

#include "benchmarks/report/result_file.hpp"

namespace spatter {

/// Prints the header, runs the cases with a table row for each, and writes the results in the
/// formats asked for. Throws InputError if every case was skipped, and Failure if writing fails.
RunOutcome run_and_report(const std::string& program, const RunFacts& facts, CaseRunner& runner,
                          Console& console);

}  // namespace spatter
