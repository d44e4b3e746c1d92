#pragma once

#include "benchmarks/report/result_file.hpp"

namespace spatter {

/// What the run does beside Google Benchmark's flags.
struct ReportOptions {
  bool resumes = false;
  bool shows_all_notes = false;
  bool has_quicker_sweep = false;  ///< a long run then names it
};

/// What runs, and on which devices. It measures their STREAM copies.
std::string header_of(const RunFacts& facts, CaseRunner& runner);

/// Prints the header, runs the cases with a table row for each, and writes the results in the
/// formats asked for. Throws InputError if every case was skipped, and Failure if writing fails.
RunOutcome run_and_report(const std::string& program, const RunFacts& facts,
                          const ReportOptions& options, CaseRunner& runner, Console& console);

}  // namespace spatter
