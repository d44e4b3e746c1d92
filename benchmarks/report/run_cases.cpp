#include "benchmarks/report/run_cases.hpp"

#include <random>

#include "benchmarks/cases/expand.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/report/library_run.hpp"
#include "patterns/shuffle.hpp"

namespace spatter {

RunOutcome::RunOutcome(const std::vector<Case>& listed) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> families;  // number, and cases so far
  for (const Case& c : listed) {
    auto& [family, instances] = families.try_emplace(c.stem(), families.size(), 0).first->second;
    cases.push_back({&c, family, instances++});
  }
}

std::size_t RunOutcome::measured() const {
  return std::ranges::count_if(cases, [](const CaseReport& report) { return !report.missing; });
}

std::size_t RunOutcome::failed() const {
  return std::ranges::count_if(
      cases, [](const CaseReport& report) { return report.missing && report.missing->has_failed; });
}

std::vector<Group> groups_of(const std::vector<Case>& cases, const RunOutcome& outcome) {
  std::vector<Group> groups;
  for (const std::vector<const Case*>& members : divided(cases, &Case::group)) {
    groups.emplace_back();
    for (const Case* c : members) groups.back().push_back(&outcome.cases[c - cases.data()]);
  }
  return groups;
}

void run_cases(const std::vector<Case>& cases, const LibraryFlags& flags, CaseRunner& runner,
               Console& console, RunOutcome& outcome,
               const std::function<void(const Group&)>& on_group) {
  std::vector<Group> groups = groups_of(cases, outcome);
  std::erase_if(groups, [](const Group& group) { return group.front()->has_ended; });
  std::vector<Index> order;  // each group, once for each repetition
  for (Index group = 0; group < std::ssize(groups); ++group)
    order.insert(order.end(), flags.repetitions, group);
  if (flags.interleaves) shuffle_some(order, 100, std::random_device()());

  std::map<Index, std::pair<Comparison, Index>> begun;  // with the repetitions that each has had
  try {
    for (std::size_t step = 0; step < order.size(); ++step) {
      const Index group = order[step];
      console.show_progress(step, order.size(), groups[group].front()->c->name());
      std::vector<const Case*> members;
      for (const CaseReport* report : groups[group]) members.push_back(report->c);
      auto& [comparison, repetitions] =
          begun.try_emplace(group, Comparison(members), 0).first->second;
      runner.measure(comparison);
      if (++repetitions < flags.repetitions) continue;
      runner.release();
      for (const CaseResult& result : comparison.results) {
        CaseReport& report = outcome.cases[result.c - cases.data()];
        report.missing = result.missing;
        if (!result.missing) report.rows = rows_of(*result.c, result.repetitions);
        report.has_ended = true;
      }
      on_group(groups[group]);
      begun.erase(group);
    }
  } catch (const Interrupted& stop) {
    outcome.signal = stop.signal;
  }
  runner.release();
  console.clear_status();
  runner.finish();
}

}  // namespace spatter
