#pragma once

#include "benchmarks/report/library_run.hpp"

namespace spatter {

/// What the result's context records.
struct RunFacts {
  const Stations& stations;
  const Laboratory& laboratory;
  const Host& host;
  const Ranks& ranks;
  const std::vector<Case>& cases;
  const std::vector<std::string>& warnings;
  const LibraryFlags& flags;
};

/// The numbers of threads that the station's cases use, such as "1,2"; empty if it has no threads.
std::string threads_used(const Station& station, const std::vector<Case>& cases);

/// Format 1 of docs/results.md: strict Google Benchmark JSON, with our context and `not_measured`.
std::string result_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only);

/// The rows of result_json(), with the same columns whatever ran.
std::string result_csv(const std::string& json);

}  // namespace spatter
