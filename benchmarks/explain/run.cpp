#include "benchmarks/explain/run.hpp"

#include <fmt/format.h>

#include "benchmarks/explain/explainer.hpp"
#include "benchmarks/explain/text.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/programs/program.hpp"
#include "benchmarks/report/library_run.hpp"
#include "benchmarks/report/report.hpp"
#include "benchmarks/report/saved_results.hpp"
#include "patterns/input_error.hpp"

namespace spatter::explain {
namespace {

// What has been explained so far.
class Results {
 public:
  void add(Explained explained) {
    for (Measured& row : explained.rows) {
      rows_.push_back(row.missing ? std::vector<Row>() : rows_of(row.c, row.repetitions));
      missing_.push_back(row.missing);
      if (row.c.change) {  // its lists would fill the memory, pattern by pattern
        Change name_only = *row.c.change;
        name_only.lists.reset();
        row.c.change = std::make_shared<const Change>(name_only);
      }
      cases_.push_back(row.c);
    }
    if (explained.explanation) explanations_.push_back(*explained.explanation);
  }

  const std::vector<Case>& cases() const { return cases_; }

  RunOutcome outcome() const {
    RunOutcome outcome(cases_);
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      outcome.cases[i].rows = rows_[i];
      outcome.cases[i].missing = missing_[i];
      outcome.cases[i].has_ended = true;
    }
    outcome.explanations = explanations_;
    return outcome;
  }

 private:
  std::vector<Case> cases_;
  std::vector<std::vector<Row>> rows_;
  std::vector<std::optional<NotMeasured>> missing_;
  std::vector<Explanation> explanations_;
};

}  // namespace

int explain_and_report(const std::string& program, const RunFacts& facts, OpenDevices& devices,
                       Resources& resources, CaseRunner& runner, Console& console) {
  const LibraryFlags& flags = facts.flags;
  initialise_library(flags, program);
  std::string text;
  const Tools tools{
      devices, resources, runner, console, flags.repetitions, [&](const std::string& part) {
        text += part;
        if (flags.format == Format::kConsole) console.print(part);
      }};
  tools.print(header_of(facts, runner));
  Results results;
  const RunFacts all{devices, runner, facts.host, results.cases(), flags, facts.seed};
  std::optional<SavedResults> saved;  // it points into the results, so it goes before they change
  const auto add = [&](Explained explained) {
    saved.reset();
    results.add(std::move(explained));
  };
  std::optional<int> signal;
  for (const Case& given : facts.cases) {
    try {
      if (signal) throw Interrupted{*signal};
      const auto place = fmt::format("{}/{}", &given - facts.cases.data() + 1, facts.cases.size());
      add(explain_case(given, tools, place));
      saved.emplace(all, results.outcome(), text, console).add({}, "");
      tools.print("\n");
    } catch (const Interrupted& stop) {
      signal = stop.signal;
      runner.release();
      add({{{given, {}, {{false, "interrupted"}}}}});
    }
  }
  console.clear_status();
  runner.finish();

  RunOutcome outcome = results.outcome();
  outcome.signal = signal;
  if (outcome.measured() + outcome.failed() == 0 && !signal) {
    throw InputError(fmt::format("no case could be measured; the first was skipped: {}",
                                 outcome.cases.front().missing->reason));
  }
  if (!outcome.explanations.empty()) tools.print(closing_words());
  for (const CaseReport& report : outcome.cases) {
    if (const auto& missing = report.missing; missing && missing->has_failed)
      console.note(fmt::format("{} failed: {}", report.c->name(), missing->reason));
  }
  if (signal) {
    console.note(fmt::format("interrupted: {} of {} explained", outcome.explanations.size(),
                             facts.cases.size()));
  }
  saved.emplace(all, outcome, text, console).finish(signal, {});
  if (signal) return kExitSignalBase + *signal;
  return outcome.failed() > 0 ? kExitFailure : 0;
}

}  // namespace spatter::explain
