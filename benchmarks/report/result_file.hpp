#pragma once

#include "benchmarks/report/run_cases.hpp"

namespace spatter {

/// What the result's context records.
struct RunFacts {
  const OpenDevices& devices;
  const CaseRunner& runner;
  const Host& host;
  const std::vector<Case>& cases;
  const std::vector<std::string>& warnings;
  const LibraryFlags& flags;
  Index seed;
};

/// The numbers of threads that the device's cases use, such as "1,2"; empty if it has no threads.
std::string threads_used(const OpenDevice& open, const std::vector<Case>& cases);

/// Format 1 of docs/results.md: strict Google Benchmark JSON, with our context and `not_measured`.
std::string result_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only);

/// The rows of result_json(), with the same columns whatever ran.
std::string result_csv(const RunOutcome& outcome, const LibraryFlags& flags, bool aggregates_only);

}  // namespace spatter
