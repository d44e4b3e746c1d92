#include "benchmarks/report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "benchmarks/build_info.hpp"
#include "benchmarks/measure/agreement.hpp"
#include "patterns/input_error.hpp"
#include "patterns/text.hpp"
#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_baselines(const Station& station, const RunFacts& facts,
                               Laboratory& laboratory) {
  if (station.given_stream) return fmt::format("{:.1f} GB/s (given)", *station.given_stream / 1e9);
  std::set<std::string> kinds;
  std::vector<std::string> figures;
  for (const Case& c : facts.cases) {
    const std::string kind = Baselines::kind_of(c);
    if (c.backend != station.name || c.refusal || !kinds.insert(kind).second) continue;
    try {
      if (const auto rate = laboratory.baseline(c)) {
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

std::string header(const RunFacts& facts, Laboratory& laboratory) {
  std::string text =
      fmt::format("spatter_bench {}: {}", kVersion, counted(facts.cases.size(), "case"));
  if (const Ranks& ranks = facts.ranks; ranks.size() > 1) {
    text +=
        fmt::format(", {} ranks on {} (rank 0's device is shown)", ranks.size(),
                    counted(std::set(ranks.hosts().begin(), ranks.hosts().end()).size(), "host"));
  }
  text += '\n';
  for (const Station& station : facts.stations.open) {
    const EnergySource& energy = *station.energy;
    std::string threads = threads_used(station, facts.cases);
    if (!threads.empty()) threads += threads == "1" ? " thread on " : " threads on ";
    text +=
        fmt::format("{:<8}{}: {}{}\n        STREAM copy {}\n", station.name,
                    printable(station.device().name), threads, printable(station.device().summary),
                    describe_baselines(station, facts, laboratory));
    if (!energy.lack().empty()) {
      text +=
          fmt::format("        No MB/J without --tdp={}:WATTS: {}\n", station.name, energy.lack());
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
              facts.stations.open, [](const Station& s) { return s.energy->name() != "none"; }),
          .has_ranks = facts.ranks.size() > 1,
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

RunOutcome run_and_report(const std::string& program, const RunFacts& facts, Laboratory& laboratory,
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

  std::string table = header(facts, laboratory) + filed.heading();
  show(table);
  DeckSummary decks;
  const RunListener listener{
      [&](const Case& c, const Row& row) {
        const bool is_repetition = row.aggregate.empty();
        if (is_repetition) decks.add(c, row.counters.at("best_bytes_per_second"));
        if (!is_repetition || !files_aggregates_only) table += filed.line(c, row);
        if (!is_repetition || !shows_aggregates_only) show(shown.line(c, row));
      },
      [&](const Case& c, const NotMeasured& missing) {
        table += filed.line(c, missing.status, missing.reason);
        show(shown.line(c, missing.status, missing.reason));
        if (missing.status == "failed" || !shows_table) {
          console.note(fmt::format("{} {}: {}", missing.name, missing.status, missing.reason));
        }
      }};
  RunOutcome outcome = run_cases(facts.cases, flags, program, laboratory, console, listener);
  table += decks.text();
  show(decks.text());
  if (outcome.measured == 0 && outcome.failed == 0 && !outcome.signal) {
    throw InputError(fmt::format("no case could be measured; the first was skipped: {}",
                                 outcome.not_measured.front().reason));
  }
  if (!outcome.not_measured.empty()) {
    console.note(fmt::format("{}{} measured, {} skipped, {} failed",
                             outcome.signal ? "interrupted: " : "", outcome.measured,
                             outcome.not_measured.size() - outcome.failed, outcome.failed));
  }

  const auto text_in = [&](Format format, bool aggregates_only) {
    if (format == Format::kConsole) return table;
    const std::string json = result_json(outcome, facts, aggregates_only);
    return format == Format::kJson ? json : result_csv(json);
  };
  together(facts.ranks, [&] {
    if (!facts.ranks.is_root()) return;
    if (!shows_table) console.print(text_in(flags.format, shows_aggregates_only));
    if (!flags.out.empty()) save(flags.out, text_in(flags.out_format, files_aggregates_only));
  });
  return outcome;
}

}  // namespace spatter
