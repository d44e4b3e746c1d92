#include "tracer/program/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "platform/atomic_file.hpp"
#include "text/columns.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"
#include "tracer/native/shares.hpp"
#include "tracer/output/deck.hpp"
#include "tracer/output/selection.hpp"
#include "tracer/output/tables.hpp"

namespace spatter::tracer {
namespace {

namespace fs = std::filesystem;

// With fewer, a share of a half is uncertain by over 5 points.
constexpr Word kFewestSamples = 400;

// Of all the modules of a rank.
struct Findings {
  std::list<Analysis> analyses;
  std::vector<const Facts*> sites;
  std::vector<Access> accesses;
  std::vector<Loop> loops;
  LeftOut left_out;

  void add(const Module& module, const Choice& choice, Tracker& tracker) {
    const Analysis& analysis = analyses.emplace_back(module, choice, tracker);
    for (const Facts& facts : analysis.facts) sites.push_back(&facts);
    accesses.insert(accesses.end(), analysis.accesses.begin(), analysis.accesses.end());
    std::ranges::move(loops_of(analysis, left_out), std::back_inserter(loops));
    left_out.local += analysis.left_out.local, left_out.skipped += analysis.left_out.skipped;
    left_out.unchosen += analysis.left_out.unchosen, left_out.rare += analysis.left_out.rare;
  }
};

std::string summary_of(const std::vector<const Module*>& modules) {
  Word accesses = 0, most_threads = 0;
  for (const Module* module : modules) {
    std::set<Word> threads;
    for (const Site& site : module->sites) {
      accesses += site.count;
      for (const Log& log : site.logs) threads.insert(log.record.thread);
    }
    most_threads = std::max<Word>(most_threads, threads.size());
  }
  const int rank = modules[0]->rank;
  return fmt::format("\nspatter_trace: {}{} accesses on {}.\n",
                     rank < 0 ? "" : fmt::format("rank {}: ", rank), accesses,
                     counted(most_threads, "thread"));
}

std::string line_of(const std::string& text) { return wrapped("", text, 0); }

std::string shares_of(const std::optional<Timing>& timing) {
  if (!timing)
    return "Shares are of the accesses to arrays, and not of the time, which --native measures.\n";
  const auto percent = [&](double seconds) { return 100 * seconds / timing->seconds; };
  std::string text = fmt::format(
      "Shares are of the usual build's {} s, from {}. {:.0f}% of that time is outside any loop "
      "that can be replayed",
      figure(timing->seconds), counted(timing->samples, "sample"), 100 - percent(timing->in_loops));
  if (percent(timing->in_library) >= 5) {
    text += fmt::format(". {:.0f}% is in {}, which was not traced", percent(timing->in_library),
                        printable(timing->library));
  }
  if (percent(timing->idle) >= 15) {
    text += fmt::format(
        ". For {:.0f}% no thread worked: it waited for input, or other programs had the CPUs",
        percent(timing->idle));
  }
  if (timing->samples < kFewestSamples)
    text += ". The shares are rough, since there are few samples: run it for longer";
  return line_of(text + ".");
}

std::string text_of(const LeftOut& left_out) {
  std::vector<std::string> parts;
  for (const auto& [count, where] :
       {std::pair(left_out.skipped, "within --skip"),
        {left_out.unchosen, "outside the functions and files chosen"},
        {left_out.local, "to arrays of under 4 KiB on the stack"},
        {left_out.rare, "in code that hardly ran"},
        {left_out.seldom, "irregular ones that each come among over 200 others"}}) {
    if (count != 0) parts.push_back(fmt::format("{} {}", count, where));
  }
  return parts.empty() ? ""
                       : line_of(fmt::format("Accesses left out: {}.", fmt::join(parts, ", ")));
}

std::string cautions_of(const Findings& found) {
  std::string text = changed_patterns(found.accesses);
  if (std::ranges::any_of(found.loops, [](const Loop& loop) {
        return std::ranges::any_of(loop.entries, &Entry::is_sample);
      })) {
    text +=
        "'>' marks a sample: the start of a pass. --max-indices, --max-memory or --skip keep "
        "more.\n";
  }
  if (std::ranges::any_of(found.accesses, [](const Access& a) {
        return a.place.function.empty() && a.place.line == 0;
      })) {
    text += "A line shown as an address has no debug information: do not strip the program.\n";
  }
  return text + text_of(found.left_out) +
         "Not seen: libraries that were not rebuilt, intrinsics and assembly.\n";
}

// Leaves in `found` only the entries that it shows.
std::string tables_of(Findings& found, const std::optional<Timing>& timing, Word top) {
  std::string text = shares_of(timing);
  if (!timing && !found.accesses.empty())
    text += "\n" + table_of_sites(found.accesses, found.loops, top);
  const Word left_out = keep_busiest(found.loops, top);
  if (found.loops.empty())
    return text + "\nThe accesses that were looked at are contiguous, so a deck has no entry.\n";
  text += "\n" + table_of_entries(found.loops, found.accesses,
                                  timing ? std::optional(timing->seconds) : std::nullopt);
  return text +
         (left_out > 0 ? fmt::format("Entries left out, with smaller shares: {}\n", left_out) : "");
}

void note_signal(std::vector<Loop>& loops) {
  for (Loop& loop : loops) {
    for (Entry& entry : loop.entries)
      entry.notes.insert("a signal ended the run, perhaps within this pass");
  }
}

void save(const fs::path& deck, const Findings& found, const std::optional<Timing>& timing,
          bool ended_well, Tracker& tracker) {
  const auto write = [&](std::ostream& out) {
    write_deck(out, deck_format_of(deck), found.loops,
               timing ? std::optional(timing->seconds) : std::nullopt, tracker);
  };
  if (const auto previous = write_outcome(deck, ended_well && !found.loops.empty(), write))
    fmt::print(stderr, "The earlier deck is kept as {}\n", printable(previous->native()));
  if (found.loops.empty()) return;
  fmt::print(stderr,
             "Replay: spatter_bench --deck={0} --impl=plain --pages=base\n"
             "Advice: spatter_bench --deck={0} --explain\n",
             printable(shell_word(deck.native())));
}

}  // namespace

fs::path deck_of_rank(const Command& command, int rank) {
  fs::path path = command.deck_file;
  if (path.empty() || !command.names_ranks || rank < 0) return path;
  return path.replace_extension(fmt::format(".rank{}{}", rank, path.extension().native()));
}

void report(const Command& command, const std::vector<const Module*>& modules, const Ending& ending,
            const NativeRun* native) {
  const int rank = modules[0]->rank;
  Tracker tracker(command.limits.indices);
  Findings found;
  for (const Module* module : modules) found.add(*module, command.choice, tracker);
  const bool chooses = !command.choice.functions.empty() || !command.choice.files.empty();
  if (chooses && std::ranges::none_of(found.analyses, &Analysis::has_chosen_sites)) {
    throw InputError(
        "no traced access is in the functions or files chosen; without --function and --file, the "
        "table shows their names");
  }
  if (ending.signal != 0) note_signal(found.loops);
  std::optional<Timing> timing;
  if (native != nullptr) timing = share_out(*native, rank, found.sites, found.loops);

  // In one piece, since other ranks print too.
  const std::string tables = tables_of(found, timing, command.top);
  fmt::print(stderr, "{}{}\n{}", summary_of(modules), tables, cautions_of(found));
  const bool lacks_times = !command.native.empty() && !timing;
  if (const fs::path deck = deck_of_rank(command, rank); !deck.empty())
    save(deck, found, timing, ending.code == 0 && !lacks_times, tracker);
  if (native != nullptr && !timing) throw InputError(why_not_shared_out(*native, rank));
}

}  // namespace spatter::tracer
