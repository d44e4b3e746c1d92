#include "benchmarks/report/run_cases.hpp"

#include <random>

#include "benchmarks/cases/expand.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/report/library_run.hpp"
#include "patterns/shuffle.hpp"

namespace spatter {

std::size_t RunOutcome::measured() const {
  return std::ranges::count_if(cases, [](const CaseReport& report) { return !report.missing; });
}

std::size_t RunOutcome::failed() const {
  return std::ranges::count_if(
      cases, [](const CaseReport& report) { return report.missing && report.missing->has_failed; });
}

RunOutcome run_cases(const std::vector<Case>& cases, const LibraryFlags& flags, CaseRunner& runner,
                     Console& console, const std::function<void(const CaseReport&)>& on_case) {
  RunOutcome outcome;
  for (const Case& c : cases) outcome.cases.push_back({&c, {}, {{false, "interrupted"}}});
  const auto groups = divided(cases, &Case::group);
  std::vector<Index> order;  // each group, once for each repetition
  for (Index group = 0; group < std::ssize(groups); ++group)
    order.insert(order.end(), flags.repetitions, group);
  if (flags.interleaves) shuffle_some(order, 100, std::random_device()());

  std::map<Index, std::pair<Comparison, Index>> begun;  // with the repetitions that each has had
  try {
    for (std::size_t step = 0; step < order.size(); ++step) {
      const Index group = order[step];
      console.show_progress(step, order.size(), groups[group].front()->name());
      auto& [comparison, repetitions] =
          begun.try_emplace(group, Comparison(groups[group]), 0).first->second;
      runner.measure(comparison);
      if (++repetitions < flags.repetitions) continue;
      runner.release();
      for (const CaseResult& result : comparison.results) {
        CaseReport& report = outcome.cases[result.c - cases.data()];
        report.missing = result.missing;
        if (!result.missing) report.rows = rows_of(*result.c, result.repetitions);
        on_case(report);
      }
      begun.erase(group);
    }
  } catch (const Interrupted& stop) {
    outcome.signal = stop.signal;
  }
  runner.release();
  console.clear_status();
  runner.finish();
  return outcome;
}

}  // namespace spatter
