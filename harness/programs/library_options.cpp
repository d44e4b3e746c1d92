#include "harness/programs/library_options.hpp"

#include <cstdlib>

#include "harness/cases/case.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Text = const std::string&;

bool truth(Text text) {
  return position_among(text,
                        {"false", "true", "0", "1", "no", "yes", "off", "on", "f", "t", "n", "y"}) %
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

}  // namespace

void add_library_flags(Flags& flags, LibraryFlags& l, bool& is_dry_run) {
  flags.start_group("Google Benchmark's flags");
  // Without a `value` it is a switch. The environment comes first, so that the flag overrides it.
  const auto add = [&](const std::string& name, const std::string& value, const char* help,
                       const Flags::Setter& set) {
    const std::string variable = upper_case("benchmark_" + name);
    if (const char* text = std::getenv(variable.c_str()); text != nullptr && *text != '\0')
      at_place(variable, [&] { set(text); });
    if (value.empty()) return flags.add_optional("--benchmark_" + name, " ", help, "true", set);
    flags.add("--benchmark_" + name, value, help, set, true);
  };
  const auto add_switch = [&](const std::string& name, const char* help, bool& target) {
    add(name, "", help, [&target](Text t) { target = truth(t); });
  };
  add("filter", "REGEX", "Run the cases whose names match; a leading - negates",
      [&](Text t) { l.filter = t; });
  add_switch("list_tests", "Print the names, and run nothing", l.lists);
  add("min_time", "SECONDS|Nx", "Least time for a case (0.05), or exactly N passes",
      [&](Text t) { set_min_time(l, t); });
  add("min_warmup_time", "SECONDS", "Run each case this long first",
      [&](Text t) { l.warmup_seconds = seconds(t); });
  add("repetitions", "N", "Measure each case N times, and add aggregates",
      [&](Text t) { l.repetitions = parse_integer(t, 1, 100'000); });
  add_switch("dry_run", "One checked pass of each case", is_dry_run);
  add_switch("enable_random_interleaving", "Shuffle the repetitions of all cases", l.interleaves);
  add_switch("report_aggregates_only", "Keep only the aggregates", l.reports_aggregates_only);
  add_switch("display_aggregates_only", "Show only the aggregates", l.displays_aggregates_only);
  add("format", "console|json|csv", "Of standard output",
      [&](Text t) { l.format = format_named(t); });
  add("out", "FILE", "The result file", [&](Text t) { l.out = t; });
  add("out_format", "json|console|csv", "Of the result file",
      [&](Text t) { l.out_format = format_named(t); });
  add("color", "", "auto, true or false",
      [&](Text t) { l.colour = lower_case(t) == "auto" ? std::nullopt : std::optional(truth(t)); });
  add_switch("counters_tabular", "Add the byte counts to the table", l.shows_all_counters);
  add("time_unit", "ns|us|ms|s", "Of real_time (ns); adds it to the table", [&](Text t) {
    position_among(t, {"ns", "us", "ms", "s"});
    l.time_unit = lower_case(t);
  });
  add("context", "KEY=VALUE,...", "Add to the result's context",
      [&](Text t) { set_context(l, t); });
  add("perf_counters", "NAMES", "Refused: run under perf stat or likwid-perfctr", [](Text t) {
    if (!t.empty())
      throw InputError("it would count one thread of many; run under perf stat or likwid-perfctr");
  });
  flags.add("--v", "N", "The library's own verbosity",
            [&](Text t) { l.verbosity = parse_integer(t, 0, 100); });
}

}  // namespace spatter
