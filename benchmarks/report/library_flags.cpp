#include "benchmarks/report/library_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "benchmarks/cases/case.hpp"
#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"
#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

using Text = const std::string&;

bool truth(Text text) {
  return text.empty() || position_among(text, {"false", "true", "0", "1", "no", "yes", "off", "on",
                                               "f", "t", "n", "y"}) %
                                 2 ==
                             1;
}

Format format_named(Text text) {
  return static_cast<Format>(position_among(text, {"console", "json", "csv"}));
}

double seconds(Text text) {
  constexpr double kDay = 86400;
  try {
    const double value = parse_real(text.substr(0, text.size() - (text.ends_with('s') ? 1 : 0)));
    if (value >= 0 && value <= kDay) return value;
  } catch (const InputError&) {
    // The message below says more.
  }
  throw InputError(in_quotes(text) +
                   " is not a number of seconds, such as 0.1 or 0.1s, of at most a day");
}

void set_min_time(LibraryFlags& flags, Text text) {
  flags.exact_passes.reset();
  if (text.ends_with('x')) {
    flags.exact_passes = parse_integer(text.substr(0, text.size() - 1), 1, kMostRuns);
  } else {
    flags.min_seconds = seconds(text);
  }
}

void set_context(LibraryFlags& flags, Text text) {
  for (const std::string_view pair : split(text, ',')) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string_view::npos)
      throw InputError(in_quotes(pair) + " is not key=value");
    flags.context[printable(pair.substr(0, equals))] = printable(pair.substr(equals + 1));
  }
}

struct ParsedFlags {
  LibraryFlags flags;
  bool is_dry_run = false;
};

struct Flag {
  std::string_view name;
  std::string_view value;  // empty for a switch
  std::string_view help;
  void (*set)(ParsedFlags&, Text);
};

constexpr auto kFlags = std::to_array<Flag>({
    {"filter", "REGEX", "Run the cases whose names match; a leading - negates",
     [](ParsedFlags& r, Text t) { r.flags.filter = t; }},
    {"list_tests", "", "Print the names, and run nothing",
     [](ParsedFlags& r, Text t) { r.flags.lists = truth(t); }},
    {"min_time", "SECONDS|Nx", "Least time for a case (0.05), or exactly N passes",
     [](ParsedFlags& r, Text t) { set_min_time(r.flags, t); }},
    {"min_warmup_time", "SECONDS", "Run each case this long first",
     [](ParsedFlags& r, Text t) { r.flags.warmup_seconds = seconds(t); }},
    {"repetitions", "N", "Measure each case N times, and add aggregates",
     [](ParsedFlags& r, Text t) { r.flags.repetitions = parse_integer(t, 1, 100'000); }},
    {"dry_run", "", "One checked pass of each case",
     [](ParsedFlags& r, Text t) { r.is_dry_run = truth(t); }},
    {"enable_random_interleaving", "", "Shuffle the repetitions of all cases",
     [](ParsedFlags& r, Text t) { r.flags.interleaves = truth(t); }},
    {"report_aggregates_only", "", "Keep only the aggregates",
     [](ParsedFlags& r, Text t) { r.flags.reports_aggregates_only = truth(t); }},
    {"display_aggregates_only", "", "Show only the aggregates",
     [](ParsedFlags& r, Text t) { r.flags.displays_aggregates_only = truth(t); }},
    {"format", "console|json|csv", "Of standard output",
     [](ParsedFlags& r, Text t) { r.flags.format = format_named(t); }},
    {"out", "FILE", "The result file", [](ParsedFlags& r, Text t) { r.flags.out = t; }},
    {"out_format", "json|console|csv", "Of the result file",
     [](ParsedFlags& r, Text t) { r.flags.out_format = format_named(t); }},
    {"color", "", "auto, true or false",
     [](ParsedFlags& r, Text t) {
       r.flags.colour = lower_case(t) == "auto" ? std::nullopt : std::optional(truth(t));
     }},
    {"counters_tabular", "", "Add the byte counts to the table",
     [](ParsedFlags& r, Text t) { r.flags.shows_all_counters = truth(t); }},
    {"time_unit", "ns|us|ms|s", "Of real_time (ns); adds it to the table",
     [](ParsedFlags& r, Text t) {
       position_among(t, {"ns", "us", "ms", "s"});
       r.flags.time_unit = lower_case(t);
     }},
    {"context", "KEY=VALUE,...", "Add to the result's context",
     [](ParsedFlags& r, Text t) { set_context(r.flags, t); }},
    {"perf_counters", "NAMES", "Refused: run under perf stat or likwid-perfctr",
     [](ParsedFlags&, Text t) {
       if (!t.empty())
         throw InputError(
             "it would count one thread of many; run under perf stat or likwid-perfctr");
     }},
});

constexpr std::string_view kPrefix = "--benchmark_";

const Flag& flag_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Flag& flag : kFlags) {
    if (flag.name == name) return flag;
    names.push_back(flag.name);
  }
  throw InputError(fmt::format("unknown flag {}; the nearest is {}{}",
                               in_quotes(fmt::format("{}{}", kPrefix, name)), kPrefix,
                               nearest(name, names)));
}

}  // namespace

bool LibraryFlags::has_resumable_file() const {
  return !out.empty() && out_format == Format::kJson && !is_stream(out);
}

LibraryFlags LibraryFlags::take_from(std::vector<std::string>& arguments) {
  ParsedFlags reading;
  for (const Flag& flag : kFlags) {
    std::string variable = fmt::format("benchmark_{}", flag.name);
    for (char& c : variable) c = static_cast<char>(std::toupper(c));
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && *value != '\0') at_place(variable, [&] { flag.set(reading, value); });
  }
  std::vector<std::string> others;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::size_t equals = argument.find('=');
    const std::string name = argument.substr(0, equals);
    std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
    if (name == "--v") {
      reading.flags.verbosity = at_place(name, [&] { return parse_integer(value, 0, 100); });
    } else if (name.starts_with(kPrefix)) {
      const Flag& flag = flag_named(std::string_view(name).substr(kPrefix.size()));
      if (equals == std::string::npos && !flag.value.empty()) {
        if (i + 1 == arguments.size() || arguments[i + 1].starts_with("--"))
          throw InputError(fmt::format("{} needs a value: {}", name, flag.value));
        value = arguments[++i];
      }
      at_place(name, [&] { flag.set(reading, value); });
    } else {
      others.push_back(argument);
    }
  }
  arguments = std::move(others);
  if (reading.is_dry_run) {
    reading.flags.exact_passes = 1;
    reading.flags.repetitions = 1;
    reading.flags.warmup_seconds = 0;
  }
  return reading.flags;
}

std::vector<std::pair<std::string, std::string>> LibraryFlags::help() {
  std::vector<std::pair<std::string, std::string>> rows;
  rows.reserve(kFlags.size());
  for (const Flag& flag : kFlags) {
    rows.emplace_back(
        fmt::format("{}{}{}{}", kPrefix, flag.name, flag.value.empty() ? "" : "=", flag.value),
        flag.help);
  }
  return rows;
}

}  // namespace spatter
