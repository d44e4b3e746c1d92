#pragma once

#include "benchmarks/report/library_flags.hpp"
#include "benchmarks/report/row.hpp"

namespace spatter {

struct RunOutcome {
  std::vector<CaseReport> cases;  ///< in the order of a listing
  std::optional<int> signal;      ///< that stopped the run

  std::size_t measured() const;
  std::size_t failed() const;
};

/// Measures `cases`, those of a group together, and calls `on_case` as each ends. Those that an
/// interrupt keeps from ending are skipped, and are not passed to it.
RunOutcome run_cases(const std::vector<Case>& cases, const LibraryFlags& flags, CaseRunner& runner,
                     Console& console, const std::function<void(const CaseReport&)>& on_case);

}  // namespace spatter
