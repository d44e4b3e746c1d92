#include "tracer/program/command_line.hpp"

#include <fmt/core.h>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::tracer {
namespace {

constexpr const char* kHead =
    R"(Finds a CPU program's gathers and scatters, and writes them as a deck for spatter_bench.

Examples:
  spatter_trace build gcc -O2 -fopenmp app.c -o app
  CC="spatter_trace build gcc" make
  cmake -B traced -DCMAKE_CXX_COMPILER_LAUNCHER="spatter_trace;build"
  spatter_trace run -o app.json -- ./app input
  spatter_trace run --native=./app -o app.npz -- ./app.traced input
  mpirun -n 8 spatter_trace run --ranks=0,4 -o app.json -- ./app input

Usage:
  spatter_trace build COMPILER ARGUMENTS...   gcc, g++, gfortran, clang or an MPI wrapper
  spatter_trace run [OPTIONS] [--] PROGRAM ARGUMENTS...
)";

constexpr const char* kFoot =
    R"(It cannot see into libraries that were not rebuilt, intrinsics or assembly.

The tables go to standard error. The exit code is the compiler's or the program's (128 + a signal
that ended it). In place of 0 it is 1 if the deck could not be written, and 2 for bad usage or if
nothing was traced.)";

void add_names(std::vector<std::string>& names, const std::string& text) {
  for (const std::string_view name : split(text, ',')) {
    if (name.empty()) throw InputError("a name is empty");
    names.emplace_back(name);
  }
}

void set_ranks(Command& command, const std::string& text) {
  command.names_ranks = true;
  std::vector<int>& ranks = command.limits.ranks;
  ranks.clear();
  if (text == "all") return;
  for (const std::int64_t rank : parse_integers(text, 0, INT32_MAX))
    ranks.push_back(static_cast<int>(rank));
  if (ranks.size() > format::kMostRanks)
    throw InputError(fmt::format("name at most {} ranks, or all", format::kMostRanks));
}

void set_skip(Command& command, const std::string& text) {
  if (!text.ends_with('s')) {
    command.limits.skipped_accesses = parse_integer(text, 0);
    return;
  }
  const double seconds = parse_real(text.substr(0, text.size() - 1));
  if (seconds < 0 || seconds > 1e9) throw InputError(in_quotes(text) + " is not from 0s to 1e9s");
  command.limits.skipped_seconds = seconds;
}

void add_run_flags(Flags& flags, Command& c) {
  using Text = const std::string&;
  flags.start_group("Options of run");
  flags.add("--output,-o", "FILE", "Write the deck: JSON, or arrays if FILE ends in .npz",
            [&](Text t) { c.deck_file = t; });
  flags.add("--native", "PROGRAM",
            "Also run this, the usual build with -g, on the same arguments, and rank the loops by "
            "its time",
            [&](Text t) { c.native = t; });
  flags.add("--function", "NAMES",
            "Only these functions: a list with commas, where * matches anything",
            [&](Text t) { add_names(c.choice.functions, t); });
  flags.add("--file", "NAMES", "Only these source files, likewise",
            [&](Text t) { add_names(c.choice.files, t); });
  flags.add("--skip", "COUNT|TIME", "Leave out the start: 1e9 accesses, or 2.5s",
            [&](Text t) { set_skip(c, t); });
  flags.add("--ranks", "LIST|all", "The MPI ranks to trace (0); rank 4 then writes app.rank4.json",
            [&](Text t) { set_ranks(c, t); });
  flags.add("--top", "COUNT", "The most entries in the deck, and sparse lines in the table (20)",
            [&](Text t) { c.top = parse_integer(t, 1, 100'000); });
  flags.add("--max-indices", "COUNT",
            "The most indices in an entry; a longer pass gives a sample (8Mi)",
            [&](Text t) { c.limits.indices = parse_integer(t, 8, 1 << 26); });
  flags.add("--max-memory", "BYTES", "The most memory that the trace may take (2Gi)",
            [&](Text t) { c.limits.memory = parse_integer(t, 1 << 20, Word{1} << 40); });
}

}  // namespace

Command parse_command_line(const Words& arguments) {
  if (arguments.empty()) throw InputError("give build or run (see --help)");
  const std::string& verb = arguments[0];
  Command command;
  command.builds = verb == "build";
  const bool has_verb = command.builds || verb == "run";
  Flags flags("spatter_trace");
  add_run_flags(flags, command);
  command.words = flags.parse({arguments.begin() + (has_verb ? 1 : 0), arguments.end()}, true);
  command.answer = flags.answer(kHead, kFoot);
  if (command.answer) return command;
  if (!has_verb) throw InputError(in_quotes(verb) + " is neither build nor run (see --help)");
  if (command.words.empty())
    throw InputError(verb + (command.builds ? " needs a compiler's line" : " needs a program") +
                     " (see --help)");
  if (command.builds && arguments[1] != "--" && arguments[1].starts_with('-'))
    throw InputError("build takes the compiler first, not " + in_quotes(arguments[1]));
  return command;
}

}  // namespace spatter::tracer
