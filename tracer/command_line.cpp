#include "tracer/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter::tracer {
namespace {

constexpr const char* kHead =
    R"(Finds a CPU program's gathers and scatters, and writes them as a deck for spatter_bench.

Examples:
  spatter_trace build gcc -O2 -fopenmp app.c -o app
  CC="spatter_trace build gcc" make
  cmake -B traced -DCMAKE_CXX_COMPILER_LAUNCHER="spatter_trace;build"
  spatter_trace run -o app.json -- ./app input
  mpirun -n 8 spatter_trace run --ranks=0,4 -o app.json -- ./app input

Usage:
  spatter_trace build COMPILER ARGUMENTS...   gcc, g++, gfortran, clang or an MPI wrapper
  spatter_trace run [OPTIONS] [--] PROGRAM ARGUMENTS...
  spatter_trace --help | --version

Options of run:
)";

constexpr const char* kFoot = R"(
It cannot see into libraries that were not rebuilt, intrinsics or assembly.

The tables go to standard error. The exit code is the compiler's or the program's (128 + a signal
that ended it). In place of 0 it is 1 if the deck could not be written, and 2 for bad usage or if
nothing was traced.
)";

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

struct Option {
  std::string_view flag, value, help;
  void (*set)(Command&, const std::string&);
};

using Text = const std::string&;
constexpr auto kOptions = std::to_array<Option>({
    {"--output", "FILE", "Write the deck; -o for short",
     [](Command& c, Text text) { c.deck_file = text; }},
    {"--function", "NAMES", "Only these functions: a list with commas, where * matches anything",
     [](Command& c, Text text) { add_names(c.choice.functions, text); }},
    {"--file", "NAMES", "Only these source files, likewise",
     [](Command& c, Text text) { add_names(c.choice.files, text); }},
    {"--skip", "COUNT|TIME", "Leave out the start: 1e9 accesses, or 2.5s", set_skip},
    {"--ranks", "LIST|all", "The MPI ranks to trace (0); rank 4 then writes app.rank4.json",
     set_ranks},
    {"--top", "COUNT", "The most entries in the deck, and sparse lines in the table (20)",
     [](Command& c, Text text) { c.top = parse_integer(text, 1, 100'000); }},
    {"--max-indices", "COUNT", "The most indices in an entry; a longer sweep gives a sample (8Mi)",
     [](Command& c, Text text) { c.limits.indices = parse_integer(text, 8, 1 << 26); }},
    {"--max-memory", "BYTES", "The most memory that the trace may take (2Gi)",
     [](Command& c, Text text) { c.limits.memory = parse_integer(text, 1 << 20, Word{1} << 40); }},
});

const Option& option_named(std::string_view flag) {
  const auto* found = std::ranges::find(kOptions, flag == "-o" ? "--output" : flag, &Option::flag);
  if (found != kOptions.end()) return *found;
  std::vector<std::string_view> flags;
  flags.reserve(kOptions.size());
  for (const Option& option : kOptions) flags.push_back(option.flag);
  throw InputError(fmt::format("unknown option {}; the nearest is {} (see --help)", in_quotes(flag),
                               nearest(flag, flags)));
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

}  // namespace

std::string help_text() {
  std::string text = kHead;
  for (const Option& option : kOptions)
    text +=
        fmt::format("  {:<22}{}\n", fmt::format("{}={}", option.flag, option.value), option.help);
  return text + kFoot;
}

// Our options end at the first word that is none, since the rest are another program's.
Command parse_command_line(const Words& arguments) {
  Command command;
  if (arguments.empty()) throw InputError("give build or run (see --help)");
  const std::string& verb = arguments[0];
  if (verb == "--version") command.action = Command::Action::kVersion;
  if (verb == "--version" || asks_for_help(verb)) return command;
  if (verb != "build" && verb != "run")
    throw InputError(in_quotes(verb) + " is neither build nor run (see --help)");

  auto word = arguments.begin() + 1;
  while (word != arguments.end() && word->starts_with('-')) {
    const std::string& given = *word++;
    if (asks_for_help(given)) return command;
    if (given == "--") break;
    if (verb == "build")
      throw InputError("build takes the compiler first, not " + in_quotes(given));
    const std::size_t equals = given.find('=');
    const Option& option = option_named(given.substr(0, equals));
    const std::string value = equals != std::string::npos ? given.substr(equals + 1)
                              : word != arguments.end()   ? *word++
                                                          : "";
    at_place(option.flag, [&] {
      if (value.empty() || value == "--") throw InputError("its value is missing");
      option.set(command, value);
    });
  }
  command.action = verb == "build" ? Command::Action::kBuild : Command::Action::kRun;
  command.words.assign(word, arguments.end());
  if (command.words.empty())
    throw InputError(verb + (verb == "build" ? " needs a compiler's line" : " needs a program") +
                     " (see --help)");
  return command;
}

}  // namespace spatter::tracer
