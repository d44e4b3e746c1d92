#include "harness/programs/suite.hpp"

#include <fmt/format.h>

#include "harness/cases/expand.hpp"
#include "harness/explain/programs.hpp"
#include "harness/measure/all_ranks.hpp"
#include "harness/programs/program.hpp"
#include "harness/report/duration.hpp"
#include "harness/report/header.hpp"
#include "harness/report/report.hpp"
#include "harness/report/resume.hpp"
#include "harness/report/summary.hpp"
#include "platform/atomic_file.hpp"
#include "text/columns.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

// In the order in which they run.
std::vector<Comparison> groups_of(const std::vector<std::string>& plain,
                                  const std::vector<Case>& cases) {
  std::vector<Comparison> groups;
  groups.reserve(plain.size());
  for (const std::string& name : plain) groups.push_back({{CaseResult(name)}});
  for (const std::vector<const Case*>& members : divided(cases, &Case::group)) {
    groups.emplace_back();
    for (const Case* c : members) groups.back().results.emplace_back(*c);
  }
  return groups;
}

TableStyle style_of(const BenchOptions& options, const OpenDevices& devices) {
  return {.has_energy = std::ranges::any_of(
              devices.open, [](const OpenDevice& open) { return open.energy->name() != "none"; }),
          .has_aggregates = options.library.repetitions > 1,
          .has_byte_counts = options.library.shows_all_counters,
          .has_all_notes = options.shows_all_notes,
          .time_unit = options.library.time_unit};
}

void announce_duration(const std::vector<Comparison>& groups, const BenchOptions& options,
                       const CopyRates& rates, Console& console) {
  constexpr double kLongRun = 90;
  std::vector<const Case*> cases;
  for (const Comparison& group : groups) {
    for (const CaseResult& result : group.results) {
      if (result.c && result.is(Status::kPending)) cases.push_back(&*result.c);
    }
  }
  const double seconds = seconds_to_run(cases, options.library, rates);
  const Request& request = options.request;
  const bool has_quicker_sweep = !request.has_user_patterns() && !request.has_axes() &&
                                 lower_case(request.sweep.value_or("")) != "quick";
  if (seconds < kLongRun) return;
  console.note(fmt::format("This will take roughly {}{}.", format_duration(seconds),
                           has_quicker_sweep ? "; --sweep=quick is much shorter" : ""));
}

void measure_all(std::vector<Comparison>& groups, const explain::Tools& tools, Report& report) {
  std::size_t done = 0;
  const std::size_t total = groups.size() * tools.flags.repetitions;
  for (Comparison& group : groups)
    group.on_repetition = [&] {
      tools.console.show_progress(done++, total, group.results[0].name);
    };
  run_with_library(groups, tools.runner, tools.flags,
                   [&](Comparison& group) { report.add(std::move(group.results)); });
}

// With nothing to time there is no baseline to measure, and no file to keep growing.
void report_counts(const RunFacts& facts, const explain::CountedEntries& gpu_entries) {
  RunResult run{context_of(facts),
                {gpu_entries.skipped.begin(), gpu_entries.skipped.end()},
                gpu_entries.explanations,
                true};
  run.context["interrupted"] = false;
  const auto document = [&](Format format) {
    const auto writer = writer_for(format, false, {});
    writer->add_words(gpu_entries.text);
    return writer->document(run);
  };
  if (!facts.flags.out.empty()) {
    write_outcome(facts.flags.out, true,
                  [&](std::ostream& out) { out << document(facts.flags.out_format); });
  }
  Console(true).print(document(facts.flags.format));
}

}  // namespace

int run_suite(const BenchOptions& options, const RunFacts& facts,
              const std::vector<std::string>& plain, const explain::CountedEntries& gpu_entries,
              explain::Tools tools) {
  if (facts.cases.empty() && !gpu_entries.skipped.empty()) {
    report_counts(facts, gpu_entries);
    return 0;
  }
  RunResult start{context_of(facts), {plain.begin(), plain.end()}};
  for (const Case& c : facts.cases) start.cases.emplace_back(c).status = Status::kPending;
  const std::size_t count = start.cases.size();
  start.cases.insert(start.cases.end(), gpu_entries.skipped.begin(), gpu_entries.skipped.end());
  start.explanations = gpu_entries.explanations;
  std::vector<Comparison> groups = groups_of(plain, facts.cases);
  if (options.resumes) resume(facts.flags.out, start.context, groups);
  std::vector<CaseResult> resumed;
  std::erase_if(groups, [&](const Comparison& group) {
    if (std::ranges::count(group.results, Status::kMeasured, &CaseResult::status) == 0)
      return false;
    resumed.insert(resumed.end(), group.results.begin(), group.results.end());
    return true;
  });
  if (start.context.contains("spatter_resumed")) {
    tools.console.note(
        fmt::format("resuming {}: {} of {} done", facts.flags.out,
                    std::ranges::count(resumed, Status::kMeasured, &CaseResult::status),
                    counted(count, "case")));
  }

  CopyRates rates;
  const std::string header = header_of(facts, count, tools.runner, rates);
  if (!options.explains) announce_duration(groups, options, rates, tools.console);
  Report report(facts, std::move(start),
                options.explains ? std::nullopt : std::optional(style_of(options, facts.devices)),
                tools.console);
  tools.print = [&](const std::string& text) { report.say(text); };
  report.say(header);
  if (!gpu_entries.text.empty()) report.say(gpu_entries.text + '\n');
  report.add(std::move(resumed));  // with none, it still starts the table
  std::optional<int> signal;
  try {
    const auto take = [&](explain::Explained explained) {
      report.add(std::move(explained.results), explained.explanation);
    };
    options.explains ? explain::explain_all(facts.cases, tools, take)
                     : measure_all(groups, tools, report);
  } catch (const Interrupted& stop) {
    signal = stop.signal;
  }
  tools.runner.release();
  tools.console.clear_status();
  tools.runner.finish();
  if (!options.explains) report.say(summary_of(report.result()));
  report.finish(signal);
  if (signal) return kExitSignalBase + *signal;
  return report.count(Status::kFailed) > 0 ? kExitFailure : 0;
}

}  // namespace spatter
