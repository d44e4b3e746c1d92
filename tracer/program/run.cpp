#include "tracer/program/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <list>

#include "platform/atomic_file.hpp"
#include "text/columns.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"
#include "tracer/output/tables.hpp"

namespace spatter::tracer {
namespace {

namespace fs = std::filesystem;

// Of all entries together. More might make a file that spatter_bench refuses.
constexpr Word kMostIndicesInDeck = Word{1} << 27;

fs::path deck_of_rank(const Command& command, int rank) {
  fs::path path = command.deck_file;
  if (path.empty() || !command.names_ranks || rank < 0) return path;
  return path.replace_extension(fmt::format(".rank{}{}", rank, path.extension().native()));
}

// Keeps the busiest entries, and returns how many were left out.
Word keep_busiest(std::vector<Entry>& entries, Word top) {
  const Word all = entries.size();
  std::ranges::stable_sort(entries, std::greater(), &Entry::accesses);
  // One call of std::sort has a dozen loops, which should not crowd out the rest of the program.
  std::map<std::string, int> seen;
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.place.is_library_call && entry.index().empty() && ++seen[entry.place.text()] > 2;
  });
  Word kept = 0;
  for (Word indices = 0; kept < std::min<Word>(top, entries.size()); ++kept) {
    indices += entries[kept].main_side().length * (entries[kept].has_two_lists() ? 2 : 1);
    if (indices > kMostIndicesInDeck) break;
  }
  entries.resize(kept);
  return all - kept;
}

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
  return fmt::format("\nspatter_trace: {}{} accesses on {}. Shares leave out the scalars.\n",
                     rank < 0 ? "" : fmt::format("rank {}: ", rank), accesses,
                     counted(most_threads, "thread"));
}

std::string cautions_of(const std::vector<Entry>& entries, const std::vector<Access>& accesses) {
  std::string text;
  if (std::ranges::any_of(entries, &Entry::is_sample))
    text += "A sample is the start of a sweep. --max-indices, --max-memory or --skip keep more.\n";
  if (std::ranges::any_of(
          accesses, [](const Access& a) { return a.place.function.empty() && a.place.line == 0; }))
    text += "A line shown as an address has no debug information: do not strip the program.\n";
  return text + "Not seen: libraries that were not rebuilt, intrinsics and assembly.\n";
}

void report(const Command& command, const std::vector<const Module*>& modules,
            const Ending& ending) {
  fmt::print(stderr, "{}", summary_of(modules));
  Tracker tracker(command.limits.indices);
  std::list<Analysis> analyses;
  std::vector<Access> accesses;
  std::vector<Entry> entries;
  for (const Module* module : modules) {
    const Analysis& analysis = analyses.emplace_back(*module, command.choice, tracker);
    accesses.insert(accesses.end(), analysis.accesses.begin(), analysis.accesses.end());
    for (Entry& entry : entries_of(analysis.sides)) entries.push_back(std::move(entry));
  }
  const bool chooses = !command.choice.functions.empty() || !command.choice.files.empty();
  if (chooses && std::ranges::none_of(analyses, &Analysis::has_chosen_sites)) {
    throw InputError(
        "no traced access is in the functions or files chosen; without --function and --file, the "
        "table shows their names");
  }
  // In one piece, since other ranks print too.
  std::string text = accesses.empty() ? "" : "\n" + table_of_sites(accesses, entries, command.top);
  const Word left_out = keep_busiest(entries, command.top);
  if (ending.signal != 0) {
    for (Entry& entry : entries)
      entry.notes.insert("a signal ended the run, perhaps within this sweep");
  }
  text += entries.empty() ? "\nNo access is irregular or strided, so a deck has no entry.\n"
                          : "\n" + table_of_entries(entries, accesses);
  if (left_out > 0) text += fmt::format("Entries left out, with fewer accesses: {}\n", left_out);
  fmt::print(stderr, "{}\n{}", text, cautions_of(entries, accesses));

  const fs::path deck = deck_of_rank(command, modules[0]->rank);
  if (deck.empty()) return;
  const auto write = [&](std::ostream& out) {
    write_deck(out, deck_format_of(deck), entries, tracker);
  };
  const bool is_whole = !entries.empty() && ending.signal == 0 && ending.code == 0;
  if (const auto previous = write_outcome(deck, is_whole, write))
    fmt::print(stderr, "The earlier deck is kept as {}\n", printable(previous->native()));
  if (!entries.empty()) {
    fmt::print(stderr, "Replay: spatter_bench --deck={} --impl=plain --pages=base\n",
               printable(shell_word(deck.native())));
  }
}

}  // namespace

void trace_program(const Command& command, Ending& ending) {
  const int own_rank = format::launched_rank();
  const std::vector<int>& ranks = command.limits.ranks;
  if (own_rank >= 0 && !ranks.empty() && std::ranges::find(ranks, own_rank) == ranks.end())
    become(command.words);
  require_outputs({deck_of_rank(command, own_rank)}, {command.words.begin(), command.words.end()});

  // LLVM's OpenMP would let threads steal iterations out of order, and so hide where a sweep ends.
  setenv("KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE", "1", 0);
  const Trace trace(command.limits);
  ending = run_to_end(command.words);
  if (ending.signal != 0)
    fmt::print(stderr, "spatter_trace: the program ended by a signal: {}\n",
               strsignal(ending.signal));

  const std::vector<Module> modules = trace.modules();
  if (modules.empty()) {
    throw InputError(fmt::format(
        "nothing was traced: {} was not built for tracing{}. Compile it again with `spatter_trace "
        "build` in front of the compiler, as in\n  make clean && make CC=\"spatter_trace build "
        "gcc\"",
        in_quotes(command.words[0]),
        command.names_ranks && own_rank < 0 ? ", or none of --ranks ran on this node" : ""));
  }
  if (trace.lost_sites())
    fmt::print(stderr, "spatter_trace: warning: sites are missing; raise --max-memory\n");
  // A launcher may be the program, with several ranks under it.
  std::map<int, std::vector<const Module*>> by_rank;
  for (const Module& module : modules) {
    if (!module.sites.empty()) by_rank[module.rank].push_back(&module);
  }
  if (by_rank.size() > 1) by_rank.erase(-1);
  if (by_rank.empty()) {
    const bool skips = command.limits.skipped_accesses > 0 || command.limits.skipped_seconds > 0;
    throw InputError(skips ? "nothing was traced: the program ended within --skip"
                           : "nothing was traced: the code built for tracing used only its stack");
  }
  for (const auto& [rank, own] : by_rank) report(command, own, ending);
}

}  // namespace spatter::tracer
