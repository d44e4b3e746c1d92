#pragma once

#include <functional>

#include "benchmarks/measure/laboratory.hpp"
#include "benchmarks/report/library_flags.hpp"
#include "benchmarks/report/table.hpp"

// The only code that knows Google Benchmark.
namespace spatter {

struct NotMeasured {
  std::string name;
  std::string status;  ///< "skipped" or "failed"
  std::string reason;
};

struct RunOutcome {
  std::string json;  ///< the library's own report of the cases that were measured
  std::size_t measured = 0;
  std::size_t failed = 0;
  std::vector<NotMeasured> not_measured;
  std::optional<int> signal;  ///< that stopped the run
};

/// Called as each case ends.
struct RunListener {
  std::function<void(const Case&, const Row&)> on_row;
  std::function<void(const Case&, const NotMeasured&)> on_missing;
};

/// Registers `cases` and runs them. Call it once in a process.
RunOutcome run_cases(const std::vector<Case>& cases, const LibraryFlags& flags,
                     const std::string& program, Laboratory& laboratory, Console& console,
                     const RunListener& listener);

}  // namespace spatter
