#include "benchmarks/programs/bench_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "benchmarks/build_info.hpp"
#include "benchmarks/cases/sweeps.hpp"
#include "benchmarks/explain/subject.hpp"
#include "benchmarks/report/columns.hpp"
#include "patterns/entry_pattern.hpp"
#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Text = const std::string&;

constexpr std::string_view kExamples = R"(Examples:
  spatter_bench --sweep=quick                                  what this machine does, in brief
  spatter_bench --benchmark_out=r.json --resume                the standard sweep, or what is left
  spatter_bench --benchmark_filter=Gather/CUDA                 one kernel on one backend
  spatter_bench --kernel=scatter --stride=1,8 --rand=0,100     a sweep of your own
  spatter_bench --pattern=UNIFORM:8:4:NR --count=1e6           one of Spatter's patterns
  spatter_bench --deck=app.json --matrix=A.mtx                 your program's indices
  spatter_bench --deck=edges.npy --kernel=GSAdd --fields=3 --index=i32 --explain
  spatter_bench --deck=edge_index.npy --as=pairs --explain     out[target] += x[source]
  mpirun -n 64 spatter_bench --deck=app.json --scaling=strong  on a cluster

Measures gather, scatter and bank conflicts on OpenMP, OpenCL and CUDA.
Lists take commas. Sizes may be typed 4194304, 4Mi, 2^22 or 1e6.
)";

constexpr std::string_view kExitCodes = R"(
Exit codes: 0 done, 1 a case or the output failed, 2 bad input or nothing to measure, 130 Ctrl-C.
)";

std::string help_line(const std::string& flag, std::string_view help) {
  constexpr std::size_t kIndent = 36;
  const std::string start = "  " + flag + "  ";
  return wrapped(padded_to(start, kIndent), help, kIndent);
}

class Parser {
 public:
  Parser(BenchOptions& options, std::span<const BackendKind> backends)
      : o_(options), r_(options.request), backends_(backends) {
    app_.set_version_flag("--version", fmt::format("spatter_bench {}", kVersion));
    app_.allow_extras();
    add_sweep_flags();
    add_shape_flags();
    add_pattern_flags();
    add_run_flags();
    add_device_flags();
  }

  void parse(std::vector<std::string> arguments) {
    for (const std::string& argument : arguments) {
      // CLI11 would take the next argument for the value.
      if (argument.starts_with("--") && argument.find('=') == argument.size() - 1) {
        throw InputError(in_quotes(argument) + " needs a value");
      }
    }
    std::ranges::reverse(arguments);
    try {
      app_.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      o_.answer = help();
    } catch (const CLI::CallForVersion&) {
      o_.answer = app_.version() + '\n';
    } catch (const CLI::ParseError& error) {
      throw InputError(error.what());
    }
    if (!o_.answer && app_.remaining_size() > 0) refuse(app_.remaining().front());
  }

 private:
  // CLI11's own neither wraps its lines nor puts anything before the flags.
  std::string help() const {
    std::vector<std::string_view> kernels;
    for (const Kernel* kernel : all_kernels()) kernels.push_back(kernel->name);
    std::string text = std::string(kExamples) +
                       wrapped("Kernels: ", fmt::format("{}", fmt::join(kernels, ", ")), 9);
    for (const std::string& group : app_.get_groups()) {
      text += '\n' + wrapped("", group + ':', 0);
      for (const CLI::Option* option : app_.get_options()) {
        if (option->get_group() != group) continue;
        const std::string flag = option->get_name(false, true) + ' ' + option->get_option_text();
        text += help_line(std::string(trimmed(flag)), option->get_description());
      }
    }
    text += "\nGoogle Benchmark's flags:\n";
    for (const auto& [flag, help] : LibraryFlags::help()) text += help_line(flag, help);
    return text += kExitCodes;
  }

  [[noreturn]] void refuse(Text argument) const {
    if (!argument.starts_with('-'))
      throw InputError(fmt::format("unexpected argument {}; a file goes after --deck or --matrix",
                                   in_quotes(argument)));
    const std::string name = argument.substr(0, argument.find('='));
    throw InputError(fmt::format("unknown flag {}; the nearest is {}", in_quotes(name),
                                 nearest(name, {names_.begin(), names_.end()})));
  }

  // `set` is called for each time that the flag is given.
  CLI::Option* add(const std::string& names, const std::string& value, const std::string& help,
                   std::function<void(Text)> set) {
    const std::string name(split(names, ',').front());
    names_.push_back(name);
    const auto each = [name, set = std::move(set)](const CLI::results_t& values) {
      for (const std::string& text : values) at_place(name, [&] { set(text); });
      return true;
    };
    return app_.add_option(names, each, help)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->option_text(value)
        ->group(group_);
  }

  // A flag that may stand without its value.
  void add_switch(const std::string& name, const std::string& value, const std::string& help,
                  const std::string& implied, std::function<void(Text)> set) {
    const auto with_default = [=, set = std::move(set)](Text text) {
      set(text.empty() || text == "true" ? implied : text);
    };
    add(name, value, help, with_default)->expected(0, 1);
  }

  template <class Value, class Parse>
  void add_list(const std::string& names, const char* value, const char* help,
                std::vector<Value>& list, Parse convert) {
    add(names, value, help, [&list, convert](Text text) {
      for (const std::string_view item : split(text, ',')) list.push_back(convert(item));
    });
  }

  void add_parameters(std::initializer_list<Role> roles) {
    for (const Parameter& p : all_parameters()) {
      if (std::ranges::count(roles, p.role) == 0) continue;
      const std::string names = p.flag() + (p.alias.empty() ? "" : fmt::format(",--{}", p.alias));
      const auto set = [this, &p](Text text) {
        if (!p.takes_list) return r_.set(p.key, text);
        for (const std::string_view item : split(text, ',')) r_.add(p.key, item);
      };
      const std::string value = fmt::format("{}{}", p.value_help, p.takes_list ? ",..." : "");
      if (p.implied.empty()) {
        add(names, value, std::string(p.help), set);
      } else {
        add_switch(names, value, std::string(p.help), std::string(p.implied), set);
      }
    }
  }

  void add_sweep_flags() {
    group_ = "What to measure (any axis replaces the sweep by the product of the axes)";
    add("--sweep", fmt::format("{}", fmt::join(sweep_names(), "|")), "The set of cases (standard)",
        [&](Text t) { r_.sweep = t; });
    add_list("--kernel,--kernel-name", "NAME,...",
             "Only these kernels; for a deck, in place of its own", r_.kernels,
             [](std::string_view item) { return &find_kernel(item); });
    add_parameters({Role::kAxis, Role::kPattern});
  }

  void add_shape_flags() {
    group_ = "What an index moves (for every pattern; a deck's keys too)";
    add_parameters({Role::kShape});
  }

  void add_key(const char* key, const char* value, const char* help) {
    add(fmt::format("--{}", key), value, help,
        [this, key](Text t) { r_.overrides.replace(key, t); });
  }

  void add_pattern_flags() {
    group_ = "Your own patterns (a deck's keys are flags, which override them)";
    add("--deck", "FILE", "A Spatter deck, or a list of indices (.sbin, .npy, text)",
        [&](Text t) { r_.decks.emplace_back(t); });
    add("--pattern", "SPEC", "0,4,8 or UNIFORM:8:4, MS1:8:4:32, LAPLACIAN:2:1:100, XKP:64",
        [&](Text t) { r_.patterns.push_back(t); });
    add("--matrix", "FILE", "Matrix Market, SciPy or edges: y = Ax and its transpose",
        [&](Text t) { r_.matrices.emplace_back(t); });
    add("--as", "list|cells|pairs",
        "What a table is: every number an index; each row an edge, cell or bag; each row a source "
        "and a target",
        [&](Text t) {
          r_.selection.meaning = Meaning(1 + position_among(t, {"list", "cells", "pairs"}));
        });
    add_plain_flag("--header", r_.selection.has_header,
                   "A table's first row is a header, though it is made of numbers");
    add_list("--column", "N|NAME,...", "Of an index table: the columns to take, from 1",
             r_.selection.columns, [](std::string_view item) { return std::string(item); });
    add_list("--fill", "VALUE,...", "Of an index table: a padding value to drop",
             r_.selection.fills, [](std::string_view item) { return parse_integer(item); });
    add_key("pattern-gather", "SPEC|FILE",
            "The source side of GS or GSAdd, or GatherMulti's inner list");
    add_key("pattern-scatter", "SPEC|FILE",
            "The target side of GS or GSAdd, or ScatterMulti's inner list");
    add_key("count", "N", "Repeats of the list (1024)");
    add_key("delta", "N,...", "Shift from one repeat to the next (8); a list is cyclic");
    add_key("delta-gather", "N,...", "The same for the source side of GS");
    add_key("delta-scatter", "N,...", "The same for the target side of GS");
    add_key("wrap", "N", "Lists' worth of the dense side (1)");
    add_key("pattern-size", "N", "Keep the first N indices");
    add_key("boundary", "N", "Take the indices modulo N");
    add_key("name", "TEXT", "A note for each row's label");
    add_switch("--compress", " ", "Renumber 4 KiB pages in order of first use", "1",
               [&](Text t) { r_.overrides.replace("compress", t); });
    add_switch("--atomic-writes", " ", "Scatter by atomic exchange", "1",
               [&](Text t) { r_.overrides.replace("atomic-writes", t); });
    add_switch("--random", "[=SEED]", "Give each repeat a random base",
               std::to_string(kDefaultSeed), [&](Text t) { r_.overrides.replace("random", t); });
    add("--export-deck", "FILE", "Write the selected patterns as a Spatter 2 deck, and run nothing",
        [&](Text t) { o_.export_deck = t; });
    add_plain_flag("--explain", o_.explains, "Name what limits them, and time what would help");
    add("--export-permutations", "FOLDER", "Save --explain's reorderings as .npy, and run nothing",
        [&](Text t) { o_.export_permutations = t; });
  }

  void add_run_flags() {
    group_ = "How to run";
    add_parameters({Role::kRun});
    add_list("--allocator", "NAME,...", "default, padded or offset (all)", r_.allocators,
             [](std::string_view item) {
               std::vector<std::string_view> names;
               for (const Allocator& allocator : all_allocators()) names.push_back(allocator.name);
               return &all_allocators()[position_among(item, names)];
             });
    add("--numa-node", "N", "Bind threads and memory to one node",
        [&](Text t) { o_.numa_node = parse_integer(t, 0, 1 << 20); });
    add("--runs,--nruns", "N", "Least number of passes (16)",
        [&](Text t) { r_.runs = parse_integer(t, 1, kMostRuns); });
    add_plain_flag("--resume", o_.resumes,
                   "Keep the cases that --benchmark_out holds; run the rest");
    add_plain_flag("--notes", o_.shows_all_notes, "Show in the table what the tuner picked");
    add_plain_flag("--take-turns", o_.takes_turns, "Time cases as standard input asks, for ab");
  }

  void add_plain_flag(const std::string& name, bool& target, const std::string& help) {
    names_.push_back(name);
    app_.add_flag(name, target, help)->group(group_);
  }

  void add_per_backend(PerBackend& target, const char* value, const char* help) {
    add(target.flag, value, help, [this, &target](Text t) {
      PerBackend more = PerBackend::parse(target.flag, t, backends_);
      more.named.merge(target.named);
      if (!more.bare) more.bare = target.bare;
      target = more;
    });
  }

  void add_device_flags() {
    group_ =
        "Devices (--device, --stream and --tdp take a value for each backend: "
        "--tdp=OpenMP:105,CUDA:300)";
    add("--backend", "NAME", "Only openmp, opencl, cuda, or serial (one thread)",
        [&](Text t) { r_.set_backend(t); });
    add_plain_flag("--list-devices", o_.lists_devices, "Print each backend's devices");
    add_per_backend(o_.devices.device, "NUMBER|NAME", "By number, or by part of its name");
    add_per_backend(o_.devices.stream, "MB/s|FILE",
                    "Your own baseline, or the output of STREAM or BabelStream");
    add_per_backend(o_.devices.tdp, "WATTS", "Nominal power of a node's CPUs, or of a card");
    add("--energy", "auto|measured|tdp|off", "Where bytes per joule come from (auto)", [&](Text t) {
      o_.devices.energy =
          static_cast<EnergyMode>(position_among(t, {"auto", "measured", "tdp", "off"}));
    });
  }

  CLI::App app_{"", "spatter_bench"};
  BenchOptions& o_;
  Request& r_;
  std::span<const BackendKind> backends_;
  std::string group_;
  std::vector<std::string> names_ = {"--help", "--version"};
};

}  // namespace

BenchOptions parse_bench_options(std::vector<std::string> arguments,
                                 std::span<const BackendKind> backends) {
  BenchOptions options;
  options.library = LibraryFlags::take_from(arguments);
  Parser(options, backends).parse(std::move(arguments));
  if (options.answer) return options;
  if (options.export_permutations && !options.explains)
    throw InputError("--export-permutations needs --explain");
  if (options.explains && (options.takes_turns || options.resumes)) {
    throw InputError(
        fmt::format("--explain cannot go with {}", options.resumes ? "--resume" : "--take-turns"));
  }
  if (options.explains) explain::ask_as_given(options.request, options.library);
  return options;
}

}  // namespace spatter
