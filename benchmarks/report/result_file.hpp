#pragma once

#include <set>

#include "benchmarks/report/run_cases.hpp"

namespace spatter {

/// What the result's context records.
struct RunFacts {
  const OpenDevices& devices;
  const CaseRunner& runner;
  const Host& host;
  const std::vector<Case>& cases;
  const LibraryFlags& flags;
  Index seed;
};

/// The numbers of threads that the device's cases use; none if it has no threads.
std::set<int> threads_used(const OpenDevice& open, const std::vector<Case>& cases);
/// The CPUs that those threads really run on.
std::vector<int> cpus_used(const OpenDevice& open, const std::vector<Case>& cases);

/// How many cases were measured, skipped and failed, and how to go on after an interrupt.
std::string tally_of(const RunOutcome& outcome, const LibraryFlags& flags);

/// Format 1 of docs/results.md: strict Google Benchmark JSON, with our context and `not_measured`.
std::string result_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only);

/// The rows of result_json(), with the same columns whatever ran.
std::string result_csv(const RunOutcome& outcome, const LibraryFlags& flags, bool aggregates_only);

/// For a file that grows: the cases that have ended, of which one has rows, as an interrupted run
/// whose last list is left open. Any number of more_json() may follow, and then kJsonEnding.
std::string open_json(const RunOutcome& outcome, const RunFacts& facts, bool aggregates_only);
std::string more_json(const Group& group, const LibraryFlags& flags, bool aggregates_only);
inline constexpr std::string_view kJsonEnding = "\n  ]\n}\n";

/// Lines to follow those of result_csv().
std::string more_csv(const Group& group, const LibraryFlags& flags, bool aggregates_only);

}  // namespace spatter
