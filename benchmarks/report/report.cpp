#include "benchmarks/report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/all_ranks.hpp"
#include "benchmarks/report/library_run.hpp"
#include "benchmarks/report/table.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"
#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_baselines(const OpenDevice& open, const RunFacts& facts, CaseRunner& runner) {
  if (open.given_stream) return fmt::format("{:.1f} GB/s (given)", *open.given_stream / 1e9);
  std::set<std::string> kinds;
  std::vector<std::string> figures;
  for (const Case& c : facts.cases) {
    const std::string kind = Baselines::kind_of(c);
    if (c.backend != open.name || c.refusal || !kinds.insert(kind).second) continue;
    try {
      if (const auto rate = runner.baseline(c)) {
        figures.push_back(fmt::format("{:.1f} GB/s{}", *rate / 1e9,
                                      kind.empty() ? "" : fmt::format(" ({})", kind)));
      }
    } catch (const Failure&) {
      // The cases that need this baseline will fail with the reason.
    } catch (const Interrupted&) {
      break;
    }
  }
  return figures.empty() ? "not measured" : fmt::format("{}", fmt::join(figures, ", "));
}

std::string header(const RunFacts& facts, CaseRunner& runner) {
  std::string text =
      fmt::format("spatter_bench {}: {}", kVersion, counted(facts.cases.size(), "case"));
  if (world().size() > 1) {
    text += fmt::format(
        ", {} ranks on {} (rank 0's device is shown)", world().size(),
        counted(std::set(world().hosts().begin(), world().hosts().end()).size(), "host"));
  }
  text += '\n';
  for (const OpenDevice& open : facts.devices.open) {
    const EnergySource& energy = *open.energy;
    std::string threads = threads_used(open, facts.cases);
    if (!threads.empty()) threads += threads == "1" ? " thread on " : " threads on ";
    text += fmt::format("{:<8}{}: {}{}\n        STREAM copy {}\n", open.name,
                        printable(open.device().name), threads, printable(open.device().summary),
                        describe_baselines(open, facts, runner));
    if (!energy.why_none().empty()) {
      text +=
          fmt::format("        No MB/J without --tdp={}:WATTS: {}\n", open.name, energy.why_none());
    } else if (energy.name() != "none") {
      text += fmt::format("        MB/J from {}\n", energy.name());
    }
  }
  return text + '\n';
}

// mpirun hands its ranks a terminal even when its own output goes to a file.
bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && !Ranks::under_launcher() &&
         std::getenv("NO_COLOR") == nullptr;
}

TableStyle style_of(const RunFacts& facts, bool colour) {
  return {.has_energy = std::ranges::any_of(
              facts.devices.open, [](const OpenDevice& s) { return s.energy->name() != "none"; }),
          .has_ranks = world().size() > 1,
          .has_aggregates = facts.flags.repetitions > 1,
          .has_byte_counts = facts.flags.shows_all_counters,
          .time_unit = facts.flags.time_unit,
          .colour = colour};
}

// A run may have taken hours, so what cannot go where it was asked for goes somewhere.
void save(const std::string& path, const std::string& text) {
  const auto write = [&](std::ostream& out) { out << text; };
  try {
    write_atomically(path, write);
  } catch (const std::runtime_error& error) {
    std::string rescue;
    try {
      const auto spare =
          std::filesystem::temp_directory_path() / fmt::format("spatter_bench-{}.out", getpid());
      if (!std::filesystem::exists(std::filesystem::symlink_status(spare))) {
        write_atomically(spare, write);
        rescue = "; the results are in " + spare.string();
      }
    } catch (const std::runtime_error&) {
      // The first error is the one to report.
    }
    throw std::runtime_error(error.what() + rescue);
  }
}

}  // namespace

RunOutcome run_and_report(const std::string& program, const RunFacts& facts, CaseRunner& runner,
                          Console& console) {
  const LibraryFlags& flags = facts.flags;
  const bool shows_table = flags.format == Format::kConsole;
  const bool files_aggregates_only = flags.repetitions > 1 && flags.reports_aggregates_only;
  const bool shows_aggregates_only =
      flags.repetitions > 1 && (flags.reports_aggregates_only || flags.displays_aggregates_only);
  const Table shown(facts.cases, style_of(facts, flags.colour.value_or(wants_colour())));
  const Table filed(facts.cases, style_of(facts, false));
  const auto show = [&](const std::string& text) {
    if (shows_table) console.print(text);
  };

  std::string table = header(facts, runner) + filed.heading();
  show(table);
  DeckSummary decks;
  initialise_library(flags, program);
  RunOutcome outcome =
      run_cases(facts.cases, flags, runner, console, [&](const CaseReport& report) {
        const Case& c = *report.c;
        for (const Row& row : report.rows) {
          const bool is_repetition = row.aggregate.empty();
          if (is_repetition) decks.add(c, row.counters.at("best_bytes_per_second"));
          if (!is_repetition || !files_aggregates_only) table += filed.line(c, row);
          if (!is_repetition || !shows_aggregates_only) show(shown.line(c, row));
        }
        if (const auto& missing = report.missing) {
          table += filed.line(c, *missing);
          show(shown.line(c, *missing));
          if (missing->has_failed || !shows_table)
            console.note(fmt::format("{} {}: {}", c.name(), missing->status(), missing->reason));
        }
      });
  table += decks.text();
  show(decks.text());
  const std::size_t skipped = outcome.cases.size() - outcome.measured() - outcome.failed();
  if (skipped == outcome.cases.size() && !outcome.signal) {
    throw InputError(fmt::format("no case could be measured; the first was skipped: {}",
                                 outcome.cases.front().missing->reason));
  }
  if (outcome.measured() < outcome.cases.size()) {
    console.note(fmt::format("{}{} measured, {} skipped, {} failed",
                             outcome.signal ? "interrupted: " : "", outcome.measured(), skipped,
                             outcome.failed()));
  }

  const auto text_in = [&](Format format, bool aggregates_only) {
    if (format == Format::kConsole) return table;
    return format == Format::kJson ? result_json(outcome, facts, aggregates_only)
                                   : result_csv(outcome, flags, aggregates_only);
  };
  on_all_ranks([&] {
    if (!world().is_root()) return;
    if (!shows_table) console.print(text_in(flags.format, shows_aggregates_only));
    if (!flags.out.empty()) save(flags.out, text_in(flags.out_format, files_aggregates_only));
  });
  return outcome;
}

}  // namespace spatter
