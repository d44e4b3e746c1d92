#include "benchmarks/report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/report/columns.hpp"
#include "benchmarks/report/duration.hpp"
#include "benchmarks/report/library_run.hpp"
#include "benchmarks/report/resume.hpp"
#include "benchmarks/report/saved_results.hpp"
#include "benchmarks/report/summary.hpp"
#include "benchmarks/report/table.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using CopyRates = std::map<std::string_view, double>;

// Also notes the backend's first rate in `rates`.
std::string describe_baselines(const OpenDevice& open, const RunFacts& facts, CaseRunner& runner,
                               CopyRates& rates) {
  if (open.given_stream) {
    rates[open.name] = *open.given_stream;
    return fmt::format("{:.1f} GB/s (given)", *open.given_stream / 1e9);
  }
  std::set<std::string> kinds;
  std::vector<std::string> figures;
  for (const Case& c : facts.cases) {
    const std::string kind = Baselines::kind_of(c);
    if (c.backend != open.name || c.refusal || !kinds.insert(kind).second) continue;
    try {
      if (const auto rate = runner.baseline(c)) {
        rates.try_emplace(open.name, *rate);
        figures.push_back(fmt::format("{:.1f} GB/s{}", *rate / 1e9,
                                      kind.empty() ? "" : fmt::format(" ({})", kind)));
      }
    } catch (const Failure&) {
      // The cases that need this baseline will fail with the reason.
    } catch (const Interrupted&) {
      break;
    }
  }
  if (figures.empty()) return "not measured";
  return fmt::format("{} now; it is timed again beside each row", fmt::join(figures, ", "));
}

std::string describe_threads(const OpenDevice& open, const std::vector<Case>& cases) {
  const std::set<int> counts = threads_used(open, cases);
  if (counts.empty()) return {};
  const std::vector<int> cpus = cpus_used(open, cases);
  return fmt::format("{} thread{} on CPU{} {}, ", fmt::join(counts, ","),
                     *counts.rbegin() == 1 ? "" : "s", cpus.size() == 1 ? "" : "s",
                     format_cpus(cpus));
}

std::string header(const RunFacts& facts, CaseRunner& runner, CopyRates& rates) {
  constexpr std::size_t kIndent = 8;
  std::string text =
      fmt::format("spatter_bench {}: {}", kVersion, counted(facts.cases.size(), "case"));
  if (world().size() > 1) {
    text += fmt::format(
        ", {} ranks on {} (rank 0's device is shown)", world().size(),
        counted(std::set(world().hosts().begin(), world().hosts().end()).size(), "host"));
  }
  text += '\n';
  const auto add = [&](std::string_view start, const std::string& line) {
    text += wrapped(padded_to(start, kIndent), printable(line), kIndent);
  };
  for (const OpenDevice& open : facts.devices.open) {
    const EnergySource& energy = *open.energy;
    add(open.name, fmt::format("{}: {}{}", open.device().shown_name(),
                               describe_threads(open, facts.cases), open.device().summary));
    add("", "STREAM copy " + describe_baselines(open, facts, runner, rates));
    if (!energy.why_none().empty()) {
      add("", fmt::format("No MB/J without --tdp={}:WATTS: {}", open.name, energy.why_none()));
    } else if (energy.name() != "none") {
      add("", fmt::format("MB/J from {}", energy.name()));
    }
  }
  return text + '\n';
}

void announce_duration(double seconds, const ReportOptions& options, Console& console) {
  constexpr double kLongRun = 90;
  if (seconds < kLongRun) return;
  console.note(fmt::format("This will take roughly {}{}.", format_duration(seconds),
                           options.has_quicker_sweep ? "; --sweep=quick is much shorter" : ""));
}

// mpirun hands its ranks a terminal even when its own output goes to a file.
bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && !Ranks::under_launcher() &&
         std::getenv("NO_COLOR") == nullptr;
}

Table table_for(const RunFacts& facts, const ReportOptions& options, bool is_for_file) {
  const LibraryFlags& flags = facts.flags;
  return {facts.cases,
          {.has_energy = std::ranges::any_of(
               facts.devices.open, [](const OpenDevice& s) { return s.energy->name() != "none"; }),
           .has_aggregates = flags.repetitions > 1,
           .aggregates_only =
               is_for_file ? flags.files_aggregates_only() : flags.shows_aggregates_only(),
           .has_byte_counts = flags.shows_all_counters,
           .has_all_notes = options.shows_all_notes,
           .time_unit = flags.time_unit,
           .colour = !is_for_file && flags.colour.value_or(wants_colour())}};
}

std::string lines_of(const Group& group, Table& table) {
  std::string lines;
  for (const CaseReport* report : group) lines += table.lines(*report);
  return lines;
}

std::string last_lines(const RunOutcome& outcome, const RunFacts& facts) {
  std::vector<Subject> devices;
  devices.reserve(facts.devices.open.size());
  for (const OpenDevice& open : facts.devices.open) {
    devices.push_back({open.name, open.device().shown_name(), !open.device().is_host,
                       open.given_stream.has_value()});
  }
  return deck_summary(outcome.cases) + summary_of(outcome.cases, devices);
}

}  // namespace

std::string header_of(const RunFacts& facts, CaseRunner& runner) {
  CopyRates unused;
  return header(facts, runner, unused);
}

RunOutcome run_and_report(const std::string& program, const RunFacts& facts,
                          const ReportOptions& options, CaseRunner& runner, Console& console) {
  const LibraryFlags& flags = facts.flags;
  const bool shows_table = flags.format == Format::kConsole;
  const auto show = [&](const std::string& text) {
    if (shows_table) console.print(text);
  };
  initialise_library(flags, program);
  RunOutcome outcome(facts.cases);
  outcome.settings = settings_of(facts);
  if (options.resumes) resume(outcome, facts);
  if (outcome.resumed > 0) {
    console.note(fmt::format("resuming {}: {} of {} done", flags.out, outcome.measured(),
                             counted(facts.cases.size(), "case")));
  }

  Table shown = table_for(facts, options, false);
  Table filed = table_for(facts, options, true);
  CopyRates rates;
  std::string start = header(facts, runner, rates);
  announce_duration(seconds_to_run(outcome.cases, flags, rates), options, console);
  start += filed.heading();
  std::optional<SavedResults> saved;
  if (world().is_root()) saved.emplace(facts, outcome, start, console);
  show(start);
  for (const Group& group : groups_of(facts.cases, outcome)) {
    if (group.front()->has_ended) show(lines_of(group, shown));
  }
  run_cases(facts.cases, flags, runner, console, outcome, [&](const Group& group) {
    if (saved) saved->add(group, lines_of(group, filed));  // first, so a row that is shown is safe
    show(lines_of(group, shown));
    for (const CaseReport* report : group) {
      if (const auto& missing = report->missing; missing && (missing->has_failed || !shows_table))
        console.note(
            fmt::format("{} {}: {}", report->c->name(), missing->status(), missing->reason));
    }
  });

  if (outcome.measured() + outcome.failed() == 0 && !outcome.signal) {
    throw InputError(fmt::format("no case could be measured; the first was skipped: {}",
                                 outcome.cases.front().missing->reason));
  }
  const std::string end = last_lines(outcome, facts);
  show(end);
  if (outcome.measured() < outcome.cases.size()) console.note(tally_of(outcome, flags));
  on_all_ranks([&] {
    if (saved) saved->finish(outcome.signal, end);
  });
  return outcome;
}

}  // namespace spatter
