#pragma once

#include "benchmarks/explain/explanation.hpp"
#include "benchmarks/report/library_flags.hpp"
#include "benchmarks/report/row.hpp"

namespace spatter {

/// All that changes in a run's result as it goes.
struct RunOutcome {
  /// No case has ended yet.
  explicit RunOutcome(const std::vector<Case>& listed);

  std::vector<CaseReport> cases;  ///< in the order of a listing
  std::optional<int> signal;      ///< that stopped the run
  std::vector<std::string> warnings;
  std::map<std::string_view, std::string> pages_granted;   ///< by backend, once it is known
  std::map<std::string_view, std::string> energy_sources;  ///< by backend
  std::map<std::string, std::string> settings;             ///< what --resume must find unchanged
  int resumed = 0;                                         ///< times
  std::string first_date;                                  ///< of a resumed run
  std::vector<explain::Explanation> explanations;

  std::size_t measured() const;
  std::size_t failed() const;
};

/// The cases that took turns with each other, and so end together.
using Group = std::vector<const CaseReport*>;

/// The groups of `cases`, in the order in which they run.
std::vector<Group> groups_of(const std::vector<Case>& cases, const RunOutcome& outcome);

/// Measures the groups that have not ended, and calls `on_group` as each does. An interrupt leaves
/// the rest as they were.
void run_cases(const std::vector<Case>& cases, const LibraryFlags& flags, CaseRunner& runner,
               Console& console, RunOutcome& outcome,
               const std::function<void(const Group&)>& on_group);

}  // namespace spatter
